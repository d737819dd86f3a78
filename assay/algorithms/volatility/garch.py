"""The ARCH family."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.volatility.base import Shape, VarianceModel

ERRORS = Choice(("normal", "t"))


@register
class Arch(VarianceModel):
    """Variance as a weighted sum of the latest squared shocks (Engle, 1982)."""

    name = "arch"

    def space(self, shape: Shape) -> Space:
        return {"shocks": Whole(1, 10), "errors": ERRORS}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(5, {"shocks": 5 if shape.length > 250 else 1, "errors": "normal"})]

    def process(self, params: Params) -> Any:
        from arch.univariate import ARCH

        return ARCH(params["shocks"])


@register
class Garch(VarianceModel):
    """Variance from the latest shocks and from its own past (Bollerslev, 1986)."""

    name = "garch"
    priority: ClassVar[int] = 1
    asymmetry: ClassVar[int] = 0

    def space(self, shape: Shape) -> Space:
        return {"shocks": Whole(1, 2), "memory": Whole(1, 2), "errors": ERRORS}

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {"shocks": 1, "memory": 1, "errors": "normal"}
        return [Start(self.priority, first), Start(self.priority + 10, {"errors": "t"})]

    def process(self, params: Params) -> Any:
        from arch.univariate import GARCH

        return GARCH(params["shocks"], self.asymmetry, params["memory"])


@register
class GjrGarch(Garch):
    """GARCH in which a fall may raise the variance more than a rise."""

    name = "gjr_garch"
    priority = 2
    asymmetry = 1


@register
class Egarch(Garch):
    """GARCH on the logarithm of the variance, with its own effect of a fall (Nelson, 1991)."""

    name = "egarch"
    priority = 4
    analytic = False

    def process(self, params: Params) -> Any:
        from arch.univariate import EGARCH

        return EGARCH(params["shocks"], 1, params["memory"])

    def in_units(self, coefficients: dict[str, float], unit: float) -> dict[str, float]:
        memory = sum(value for name, value in coefficients.items() if name.startswith("beta"))
        return coefficients | {"omega": coefficients["omega"] + 2 * math.log(unit) * (1 - memory)}
