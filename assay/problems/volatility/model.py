"""The model that ships for volatility."""

from dataclasses import dataclass

import pandas as pd

from assay.algorithms.base import Params
from assay.algorithms.volatility.base import VarianceModel
from assay.data.schema import named_as
from assay.problems.base import Model, Scored
from assay.problems.series.newer import continued
from assay.problems.series.rows import Rows
from assay.problems.volatility.returns import Market, Terms


@dataclass(eq=False)
class VolatilityModel(Model):
    terms: Terms
    algorithm: VarianceModel
    params: Params
    rows: Rows
    forecast: pd.DataFrame | None = None
    """From the end of `rows`, if it has been made."""
    rowwise = False

    def __post_init__(self) -> None:
        # No column is always needed, since it forecasts with no data too.
        self.optional = self.terms.keys.columns

    def score(self, raw: pd.DataFrame | None) -> Scored:
        """`raw` holds newer history, to which the same model is fitted anew."""
        if raw is None and self.forecast is not None:
            return Scored(self.forecast.copy())
        terms, rows = self.terms, self.rows
        if raw is not None:
            rows = continued(rows, named_as(raw, self.optional), terms.keys, terms.calendar)
        market = Market.of(rows, terms)
        windows = map(market.whole, range(len(market.returns)))
        return Scored(
            market.forecast([market.risk(self.algorithm, self.params, w) for w in windows])
        )
