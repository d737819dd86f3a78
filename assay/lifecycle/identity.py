"""When two runs are the same run, and when they ask the same question."""

import contextlib
import hashlib
import json
from pathlib import Path

from pydantic import JsonValue

from assay.config import Config
from assay.config.lifecycle import LifecycleSettings
from assay.config.operations import OperationSettings
from assay.data.dataset import Dataset
from assay.errors import some
from assay.results import Result

INCIDENTAL = {"data", "out", "workers", "tags", *OperationSettings.model_fields}
"""Settings that never change a result."""
METHOD = {
    *("budget", "trials", "algorithms", "metric", "blend", "seed", "outlier_filter"),
    *("name", "expectations", "plugins", "sheet", *LifecycleSettings.model_fields),
}
"""Settings under which two models' scores can still be compared."""


def fingerprint(config: Config, dataset: Dataset) -> str:
    """Of the data, the settings, and the contents of the other files that these name."""
    settings = config.model_dump(mode="json", exclude_defaults=True, exclude=INCIDENTAL)
    for key in settings:
        value = getattr(config, key)
        if isinstance(value, Path):
            settings[key] = _contents(value)
    settings["plugins"] = list(map(_contents, config.plugins))
    return hashed(settings, dataset.digest)


def _contents(path: Path) -> str | None:
    """A file that cannot be read is left for its reader to report."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def hashed(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def question_of(config: Config) -> dict[str, JsonValue]:
    """A file counts by being named: a newer test file does not change what is asked."""
    settings = config.model_dump(mode="json", exclude_defaults=True, exclude=INCIDENTAL | METHOD)
    return {k: isinstance(getattr(config, k), Path) or value for k, value in settings.items()}


def changed_settings(before: Result, now: Result) -> list[str]:
    def spelled(result: Result, key: str) -> str:
        return json.dumps(result.question.get(key), sort_keys=True, ensure_ascii=False).casefold()

    keys = sorted(before.question.keys() | now.question.keys())
    return [key for key in keys if spelled(before, key) != spelled(now, key)]


def changed_question(before: Result, now: Result, dataset: Dataset) -> str | None:
    """Why the scores of two runs cannot be compared, if they cannot."""
    if keys := changed_settings(before, now):
        return f"the question changed ({', '.join(keys)})"
    if odd := set(before.columns) ^ set(now.columns):
        return f"the columns changed ({some(sorted(odd), 5)})"
    # A column that has merely stopped varying is no reason to skip the test.
    barred = [
        name
        for name in before.inputs
        if name in now.excluded_columns and dataset.frame[name].nunique() > 1
    ]
    return f"{some(barred, 5)} may no longer be used" if barred else None
