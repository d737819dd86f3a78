"""The registry. An algorithm is a class with `@register`, in a file of its problem's catalogue."""

import importlib
import pkgutil
from typing import Any, TypeVar

from assay.algorithms.base import Algorithm

AlgorithmT = TypeVar("AlgorithmT", bound=Algorithm[Any])

_registered: dict[tuple[str, str], Algorithm[Any]] = {}
users: dict[tuple[str, str], Algorithm[Any]] = {}
"""Users' own algorithms, by problem and name."""


def register(kind: type[AlgorithmT]) -> type[AlgorithmT]:
    for problem in kind.problems:
        _registered[problem, kind.name] = kind()
    return kind


def algorithms_for(problem: str, catalogue: str) -> dict[str, Algorithm[Any]]:
    """A problem's algorithms by name. Only the subpackage `catalogue` is imported."""
    package = importlib.import_module(f"{__name__}.{catalogue}")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    known = sorted((_registered | users).items())
    return {name: found for (served, name), found in known if served == problem}
