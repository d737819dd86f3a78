"""Copied into each model as a module of its own. MLflow loads the model through it."""

import sys
from pathlib import Path
from typing import Any


def _load_pyfunc(path: str) -> Any:
    # This module is imported once, from the first model; `path` leads to each model's own code.
    code = str(Path(path).absolute().parents[1] / "code" / "assay.zip")
    if "assay" not in sys.modules:
        sys.path.insert(0, code)
    from assay.tracking.served import Served

    return Served.load(Path(path))
