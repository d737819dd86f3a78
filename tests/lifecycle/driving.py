"""An experiment's stages against real MLflow, in this process and without Prefect."""

import os

from assay.config.loading import make_config
from assay.errors import AssayError
from assay.experiment import Experiment
from assay.report.progress import Progress
from assay.search.budget import Budget
from assay.session import Session
from assay.workspace import Workspace
from tests.solving import InlineWorkers

GOOD, POOR = "logistic", "baseline"
STAGES = ("load", "validate", "prepare", "search", "evaluate", "publish")


def drive(scheduled=False, progress=None, **settings):
    """Returns the experiment, also when its data was rejected."""
    config = make_config({"target": "churn", "algorithms": GOOD, "trials": 1, **settings})
    workspace, progress = Workspace.open(), progress or Progress()
    os.environ.update(workspace.environment())
    session = Session(workspace, Budget(config.seconds), InlineWorkers(), progress, scheduled)
    experiment = Experiment(config, session)
    try:
        for stage in STAGES:
            if not experiment.unchanged:
                progress.stage(stage)
                getattr(experiment, stage)()
    except AssayError as error:
        experiment.fail(error)
    finally:
        experiment.close()
    return experiment


def notes(experiment):
    return "\n".join(note.text for note in experiment.result.notes)
