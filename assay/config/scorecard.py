"""Settings of credit scoring."""

from assay.config.base import Settings


class ScorecardSettings(Settings):
    pass
