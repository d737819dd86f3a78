"""What the search needs to know of an algorithm. Each problem adds how its own are fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

Params: TypeAlias = Mapping[str, Any]
ShapeT = TypeVar("ShapeT")

LATE = 100
"""Starts from this priority on seldom win, so by default they get a small share of the time."""


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Whole:
    low: int
    high: int
    log: bool = False


@dataclass(frozen=True)
class Choice:
    options: tuple[str | int | float | bool | None, ...]


Space: TypeAlias = Mapping[str, Real | Whole | Choice]


@dataclass(frozen=True)
class Start:
    """A good setting. An algorithm's first gives every parameter; later ones give what differs."""

    priority: float = LATE
    """Its place in the portfolio of all algorithms: the lowest runs first."""
    params: Params = field(default_factory=dict)


class Algorithm(Generic[ShapeT]):
    """A family of models. `ShapeT` is its problem's summary of the data.

    The first line of a subclass's docstring describes it to users.
    """

    name: ClassVar[str]
    problems: ClassVar[tuple[str, ...]]
    library: ClassVar[str] = "scikit-learn"
    """Whose implementation it is."""
    requires: ClassVar[tuple[str, ...]] = ()
    """Modules that it imports only when fitting. It declines if one will not load."""
    baseline: ClassVar[bool] = False
    """Runs first in every search, and does not count as a trial."""
    interpretable: ClassVar[bool] = False
    anytime: ClassVar[bool] = False
    """Stops at its deadline with a usable model, so it may start though it would not finish."""

    def declines(self, shape: ShapeT) -> str | None:
        """Why it cannot serve this data, if it cannot."""
        return None

    def space(self, shape: ShapeT) -> Space:
        return {}

    def starts(self, shape: ShapeT) -> Sequence[Start]:
        return [Start()]

    def cost(self, shape: ShapeT, params: Params) -> float:
        """Rough seconds for one unit of work on one core. The search corrects it as it goes."""
        return 0.01

    @property
    def summary(self) -> str:
        return (self.__doc__ or self.name).strip().splitlines()[0]
