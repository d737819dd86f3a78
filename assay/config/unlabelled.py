"""Settings of clustering, outliers and density."""

from pydantic import Field

from assay.config.base import Settings


class ScaleSettings(Settings):
    standardise: bool = True
    """Give every number the same spread. `false` suits columns in one unit, such as coordinates."""


class ClusterSettings(Settings):
    clusters: int | None = Field(None, ge=2, le=1000)
    """The number of clusters. By default it is chosen."""


class OutlierSettings(Settings):
    contamination: float | None = Field(None, gt=0, le=0.5)
    """The share of rows to flag. By default, those whose scores stand far above the rest."""


class UnlabelledSettings(OutlierSettings, ClusterSettings, ScaleSettings):
    pass
