"""`assay.run`."""

import os
import time
from functools import partial
from typing import Any

import pandas as pd

from assay import algorithms
from assay.api import jobs
from assay.api.calling import call
from assay.api.frames import FRAME_FILE, as_table, stored
from assay.api.loading import Run
from assay.config import Config
from assay.config.base import at_home
from assay.config.loading import load_config, make_config
from assay.metrics import custom


def run(
    data: "pd.DataFrame | pd.Series | str | os.PathLike[str] | None" = None, **settings: Any
) -> Run:
    """Validate the data, search for the best model, evaluate it and log it.

    `data` is a frame, a data file or a YAML config; `database=` needs none. The keywords are the
    config's keys, such as `target` and `budget`. One that names a data file takes a frame too.
    """
    began = time.time()
    settings = {key: value for key, value in settings.items() if value is not None}
    frames = {key: value for key, value in settings.items() if isinstance(value, pd.DataFrame)}
    if isinstance(data, str | os.PathLike):
        configure = partial(load_config, at_home(data))
    else:
        configure = partial(make_config)
        frames |= {} if data is None else {"data": _with_defaults(data, settings)}
    # The settings are checked before a large frame is written.
    config = configure(settings | dict.fromkeys(frames, FRAME_FILE))
    if frames:
        files = {key: stored(as_table(frame, _named(config))) for key, frame in frames.items()}
        config = configure(settings | files)
    return Run(call(jobs.experiment, config, began, algorithms.users, custom.registered))


def _with_defaults(data: Any, settings: dict[str, Any]) -> Any:
    """A series is its own target, and an index of times is the time of a forecast."""
    if isinstance(data, pd.Series):
        data = data.rename("value" if data.name is None else data.name)
        settings.setdefault("target", str(data.name))
    timed = isinstance(getattr(data, "index", None), pd.DatetimeIndex | pd.PeriodIndex)
    if timed and "horizon" in settings and "time" not in settings:
        settings["time"] = "time" if data.index.name is None else str(data.index.name)
        data = data.rename_axis(settings["time"])
    return data


def _named(config: Config) -> set[str]:
    return {*filter(None, [config.target, config.time]), *config.id, *config.include, *config.keep}
