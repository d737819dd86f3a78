"""Users' own algorithms and metrics, and the files that register them for the command line."""

import re
import runpy
import traceback
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from assay import algorithms
from assay.algorithms import AlgorithmT
from assay.errors import UsageError, suggest
from assay.metrics import custom
from assay.problems import problem_named

RESERVED = ("all", "interpretable", "blend")
MEASURED = ("classification", "regression")


def register_estimator(
    name: str, estimator: Any, space: Mapping[str, tuple[float, float] | list[Any]] | None = None
) -> None:
    """Add a scikit-learn classifier or regressor to the search.

    `space` gives each parameter to tune a `(low, high)` range or a list of choices.
    """
    with warnings.catch_warnings():
        from assay.algorithms.wrapped import wrap

    register_algorithm(wrap(name, estimator, space or {}))


def register_algorithm(kind: type[AlgorithmT]) -> type[AlgorithmT]:
    """Add a subclass of a problem's kind of algorithm to the search. Use it as a decorator."""
    if not (isinstance(kind, type) and issubclass(kind, algorithms.base.Algorithm)):
        raise UsageError(
            f"register_algorithm takes a subclass of Algorithm, not {kind!r}. "
            "For a scikit-learn estimator, use register_estimator."
        )
    name = getattr(kind, "name", "")
    with warnings.catch_warnings():
        problems = [problem_named(problem) for problem in kind.problems]
        for problem in problems:
            ours = [n for n in problem.algorithms() if (problem.name, n) not in algorithms.users]
            _check_name(name, [*ours, *RESERVED])
    algorithms.users.update({(problem.name, name): kind() for problem in problems})
    return kind


def register_metric(
    name: str, function: Callable[..., float], *, problem: str, higher_is_better: bool
) -> None:
    """Add a metric that `metric=` can name, to choose the winner by it.

    It is called as `function(actual, predicted, sample_weight=...)`. For classification, `actual`
    numbers the classes from 0, and `predicted` is the positive class's probability or, with more
    than two classes, a column of probabilities for each.
    """
    if problem not in MEASURED:
        raise UsageError(f"{problem!r} takes no metrics of yours. {suggest(problem, MEASURED)}")
    with warnings.catch_warnings():
        known = [metric.name for metric in problem_named(problem).metrics]
    _check_name(name, [n for n in known if (problem, n) not in custom.registered])
    custom.registered[problem, name] = custom.CustomMetric(
        name, problem, function, higher_is_better
    )


def load_plugins(paths: Iterable[Path]) -> None:
    """Run each file. It is no module afterwards, so what it defines is pickled whole."""
    for path in paths:
        if not path.is_file():
            raise UsageError(f"plugins: there is no file {path}.")
        try:
            runpy.run_path(str(path), run_name="assay_plugin")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
            place = f"{path}{''.join(lines[-1:])}"
            raise UsageError(f"plugins: {place}: {type(error).__name__}: {error}") from error


def _check_name(name: object, taken: Collection[str]) -> None:
    if not (isinstance(name, str) and re.fullmatch("[a-z][a-z0-9_]*", name)):
        raise UsageError(f"The name {name!r} must be lower-case letters, digits and underscores.")
    if name in taken:
        raise UsageError(f"assay has a {name!r} of its own. Choose another name.")
