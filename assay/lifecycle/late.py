"""Logging a results folder after its run: the tracking server was away, or is another one."""

from pathlib import Path

from assay.lifecycle.champion import Champion, Ruling
from assay.lifecycle.folder import read_trials
from assay.lifecycle.promotion import enact, register
from assay.models import Stored
from assay.results import RESULT_FILE, Result
from assay.tracking.history import find_run
from assay.tracking.registry import Registered
from assay.tracking.runs import Run
from assay.tracking.store import Store

UNLOGGED = "logs it later."
"""How the warning of a run that lost its tracking server ends."""


def log_folder(store: Store, folder: Path) -> Result:
    """Complete the folder's MLflow run, or make one. Doing it twice adds nothing."""
    stored = Stored.open(folder.absolute())
    result, config, trials = stored.result, stored.config(), read_trials(folder)
    earlier = find_run(store, result.mlflow_run_id or "")
    run = Run(store, result, config.tags, reopen=earlier.id if earlier else None)
    result.mlflow_run_id = run.id
    result.rewrite(folder)
    run.describe(config)
    logged = run.logged_trials()
    for trial in trials:
        if trial.number not in logged:
            run.trials.add(trial, str(result.metric))
    run.upload(*(folder / name for name in result.files if (folder / name).exists()))
    model = Registered(store, result.name)
    with store.lock(result.name):
        own = [v for v in model.versions() if v.run == run.id and v.results == run.artifacts]
        if own:
            result.model_version = own[0].number
        else:
            register(run, result)
        if not (own and result.promotion):
            champion, result.promoted = Champion.of(model), False
            why = "a run that is logged late meets no test" if champion else "there was none before"
            enact(model, champion, Ruling(not champion, why), result, config)
    result.notes = [note for note in result.notes if not note.text.endswith(UNLOGGED)]
    result.rewrite(folder)
    run.upload(folder / RESULT_FILE)
    run.close(stored.folder, trials)
    return result
