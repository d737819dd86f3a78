"""Settings of clustering, outliers and density."""

from assay.config.base import Settings


class UnlabelledSettings(Settings):
    pass
