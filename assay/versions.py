"""The versions of the libraries that a run used."""

import platform
import re
from functools import cache
from importlib.metadata import requires, version

import assay

DISTRIBUTION = "assay-automl"
NOT_FOR_PREDICTING = {"great-expectations", "prefect"}


@cache
def _libraries() -> dict[str, str]:
    lines = [line for line in requires(DISTRIBUTION) or [] if "extra ==" not in line]
    return {name: version(name) for name in (re.split(r"[^\w.-]", line)[0] for line in lines)}


def versions() -> dict[str, str]:
    return {"assay": assay.__version__, "python": platform.python_version(), **_libraries()}


def requirements() -> list[str]:
    """What pip must install for a saved model to load."""
    return [f"{name}=={v}" for name, v in _libraries().items() if name not in NOT_FOR_PREDICTING]
