"""assay: AutoML experiments with figures that can be trusted."""

import importlib
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from assay.api.loading import Run, load
    from assay.api.running import run
    from assay.errors import AssayError, DataError, UsageError
    from assay.plugins import register_algorithm, register_estimator, register_metric

__version__ = "0.1.0"
__all__ = [
    "AssayError",
    "DataError",
    "Run",
    "UsageError",
    "load",
    "register_algorithm",
    "register_estimator",
    "register_metric",
    "run",
]

_HOMES = {
    "api.loading": ("Run", "load"),
    "api.running": ("run",),
    "errors": ("AssayError", "DataError", "UsageError"),
    "plugins": ("register_algorithm", "register_estimator", "register_metric"),
}


def __getattr__(name: str) -> object:
    """Each name is imported when it is first used, so that `import assay` is instant."""
    for module, names in _HOMES.items():
        if name in names:
            # Libraries add warning filters as they load, which the caller did not ask for.
            with warnings.catch_warnings():
                globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
