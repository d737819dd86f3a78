"""Settings of forecasting and volatility."""

from assay.config.base import Settings


class SeriesSettings(Settings):
    pass
