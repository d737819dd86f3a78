"""The problems. Each is a module of its name here, imported only when it is needed."""

import importlib
import importlib.util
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


def problem_names() -> list[str]:
    return [name for name in NAMES if importlib.util.find_spec(f"{__name__}.{name}")]


def problem_named(name: str) -> "Problem":
    if name.lower() not in problem_names():
        raise UsageError(f"There is no problem {name!r}. {suggest(name, problem_names())}")
    problem: Problem = importlib.import_module(f"{__name__}.{name.lower()}").PROBLEM
    return problem
