"""The problems. Each is a module of its name here, imported only when it is needed."""

import importlib
from typing import TYPE_CHECKING

from assay.errors import UsageError, suggest

if TYPE_CHECKING:
    from assay.problems.base import Problem

NAMES = (
    "classification",
    "regression",
    "forecasting",
    "volatility",
    "clustering",
    "density",
    "outliers",
    "rules",
    "ranking",
)
"""In the order in which they are asked whether they are the problem meant."""


def problem_named(name: str) -> "Problem":
    if name.lower() not in NAMES:
        raise UsageError(f"There is no problem {name!r}. {suggest(name, NAMES)}")
    problem: Problem = importlib.import_module(f"{__name__}.{name.lower()}").PROBLEM
    return problem
