"""Settings of schedules and clusters."""

from assay.config.base import Settings


class OperationSettings(Settings):
    pass
