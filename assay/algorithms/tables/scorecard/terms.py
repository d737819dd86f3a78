"""The user's scorecard settings, matched to the inputs."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from assay.config.scorecard import ScorecardSettings
from assay.data.cells import DATE_PARTS, Feature
from assay.data.schema import Column, find_column
from assay.errors import UsageError, suggest
from assay.estimators.coarse_classes import Terms, Trend

T = TypeVar("T")


def is_plain(feature: Feature) -> bool:
    """Whether a person could look it up in a table. Target means and text topics are not."""
    suffix = feature.name.removeprefix(feature.column)
    return not suffix or suffix in [f" ({part})" for part in DATE_PARTS]


def terms_for(feature: Feature, settings: ScorecardSettings) -> Terms:
    fixed: Any = _own(settings.bins, feature)
    if feature.levels:
        codes = {level: code for code, level in enumerate(feature.levels)}
        groups = [[codes[level] for level in group if level in codes] for group in fixed or ()]
        return Terms(categorical=True, groups=None if fixed is None else groups)
    special, monotone = settings.special_codes, settings.monotone
    trend: Trend | None = "either" if monotone else None
    if isinstance(monotone, dict):
        trend = _own(monotone, feature)
    if isinstance(special, dict):
        special = _own(special, feature) or ()
    return Terms(cuts=fixed, special=special if feature.name == feature.column else (), trend=trend)


def check_terms(settings: ScorecardSettings, inputs: Sequence[Column]) -> None:
    """A misspelt column or level would otherwise be passed over without a word."""
    columns = {column.name: column for column in inputs}
    for setting in ("bins", "monotone", "special_codes"):
        asked = getattr(settings, setting)
        for name, value in asked.items() if isinstance(asked, dict) else ():
            column = columns[find_column(name, columns, setting)]
            grouped = setting == "bins" and any(isinstance(group, tuple) for group in value)
            if column.role != ("category" if grouped else "number"):
                raise UsageError(
                    f"{setting}: {column.name!r} is read as a {column.role} column. Numbers take "
                    "cuts such as [25, 40], special codes and trends; categories take groups such "
                    "as [[own], [rent, free]]. `roles` changes how a column is read."
                )
            levels = [level for group in value for level in group] if grouped else []
            for level in levels:
                if level not in column.levels:
                    near = suggest(level, column.levels)
                    raise UsageError(f"bins: {column.name!r} has no value {level!r}. {near}")
                if levels.count(level) > 1:
                    raise UsageError(f"bins: {level!r} is in two groups of {column.name!r}.")


def _own(by_column: Mapping[str, T], feature: Feature) -> T | None:
    folded = {name.strip().casefold(): value for name, value in by_column.items()}
    return by_column.get(feature.name, folded.get(feature.name.casefold()))
