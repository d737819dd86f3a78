"""Settings of ranking."""

from assay.config.base import Settings


class RankingSettings(Settings):
    pass
