"""Settings of data sources, promotion and drift."""

from assay.config.base import Settings


class LifecycleSettings(Settings):
    pass
