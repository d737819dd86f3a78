"""The one model that flags, YAML and Python keywords all fill."""

from assay.config.base import Settings
from assay.config.core import CoreSettings
from assay.config.lifecycle import LifecycleSettings
from assay.config.operations import OperationSettings
from assay.config.ranking import RankingSettings
from assay.config.reading import ReadingSettings
from assay.config.rules import RuleSettings
from assay.config.scorecard import ScorecardSettings
from assay.config.series import SeriesSettings
from assay.config.tables import ClassSettings, TableSettings
from assay.config.unlabelled import UnlabelledSettings

COMMON: tuple[type[Settings], ...] = (
    CoreSettings,
    ReadingSettings,
    LifecycleSettings,
    OperationSettings,
)


# pydantic lists the fields of the last base first.
class Config(
    OperationSettings,
    LifecycleSettings,
    RankingSettings,
    RuleSettings,
    UnlabelledSettings,
    SeriesSettings,
    ScorecardSettings,
    ClassSettings,
    TableSettings,
    ReadingSettings,
    CoreSettings,
):
    """An assay experiment."""
