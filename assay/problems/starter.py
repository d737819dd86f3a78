"""A config to start from, with every setting of its problem explained."""

import os
import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

from assay.config import COMMON, Config
from assay.data.dataset import Dataset
from assay.problems.question import pose

TARGET_NAME = re.compile(r"target|label|class|outcome|y", re.IGNORECASE)
MOST_COLUMNS_LISTED = 300


def starter_config(config: Config, folder: Path) -> str:
    """YAML for a file in `folder`. Settings that are at their defaults are commented out."""
    lines = []
    if not config.target and config.problem in (None, "classification", "regression"):
        names = list(Dataset.read(config).frame)
        guess = next(filter(TARGET_NAME.fullmatch, names), names[-1])
        config = config.model_copy(update={"target": guess})
        lines += ["# The target below is a guess. Check it first.", ""]
    question = pose(config)
    values = question.config.model_dump(mode="json")
    given = (
        question.config.model_dump(exclude_defaults=True).keys() - {"budget"}
        | config.model_fields_set
    )
    for key in ("data", "test"):
        if values[key] and Path(values[key]).is_relative_to(folder):
            values[key] = Path(os.path.relpath(values[key], folder)).as_posix()
    for group in (*COMMON[:2], *question.problem.settings, *COMMON[2:]):
        for key, field in group.model_fields.items():
            lines += [f"# {line}" for line in textwrap.wrap(field.description or "", 96)]
            setting = _yaml({key: values[key]})
            lines += setting if key in given else [f"# {line}" for line in setting]
            if key == "roles" and key not in given:
                roles = {c.name: c.role for c in question.dataset.columns[:MOST_COLUMNS_LISTED]}
                lines[-1:] = [f"# {line}" for line in _yaml({key: roles})]
            lines.append("")
    return "\n".join(lines)


def _yaml(values: dict[str, Any]) -> list[str]:
    return yaml.safe_dump(values, allow_unicode=True, sort_keys=False).splitlines()
