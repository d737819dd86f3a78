"""Settings of association rules."""

from assay.config.base import Settings


class RuleSettings(Settings):
    pass
