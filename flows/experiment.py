"""The one flow that serves every problem."""

import contextlib
from pathlib import Path

from prefect import flow

from assay.config import Config
from assay.errors import AssayError
from assay.experiment import Experiment
from assay.session import current
from assay.tasks.experiment import evaluate, load, prepare, publish, search, validate


@flow(name="assay-experiment", validate_parameters=False, persist_result=False)
def experiment(config: Config) -> Path:
    """Run an experiment in the current session, and return its results folder."""
    run = Experiment(config, current.get())
    try:
        for stage in (load, validate, prepare, search, evaluate, publish):
            stage(run)
    except BaseException as error:
        # The first error is the one to show, even if the disk is too full to record it.
        with contextlib.suppress(AssayError):
            run.fail(error)
        raise
    finally:
        run.close()
    return run.folder
