"""Settings of forecasting and volatility."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from assay.config.base import Names, Settings, listed

Periods = Annotated[tuple[Annotated[int, Field(ge=1, le=100_000)], ...], BeforeValidator(listed)]


class ForecastSettings(Settings):
    season: Periods = ()
    """The steps in a season, such as `12` or `24,168`. By default it follows from the dates."""
    gaps: Literal["auto", "zero", "fill"] = "auto"
    """Whether a time with no row had a value of zero, or is to be filled from the past."""
    ended: Literal["auto", "skip", "forecast"] = "auto"
    """Whether series that stop long before the rest are skipped, or forecast from their end."""
    known: Names = ()
    """Columns known in advance. By default, those filled in the last rows, which have no target."""
    attributes: Names = ()
    """Columns that are fixed for each series. By default, those that never vary within one."""
    holidays: str | None = None
    """A country whose public holidays matter, such as `US`, or a region, such as `DE-BY`."""
    filter_spikes: bool = True
    """Replace lone outliers in the history that models learn from. Scored values never change."""


class VolatilitySettings(Settings):
    prices: Literal["auto"] | bool = "auto"
    """Whether the target holds prices, which become log returns in percent, or returns."""
    risk_level: float = Field(0.95, ge=0.5, lt=1)
    """The probability that a step's loss stays below the value at risk."""


class SeriesSettings(VolatilitySettings, ForecastSettings):
    pass
