"""A finished run in the registry: its version, its contest with the champion, and what follows."""

import shutil
import tempfile
from pathlib import Path

from assay.lifecycle import folder as files
from assay.lifecycle.champion import Challenger, Champion
from assay.lifecycle.identity import changed_question
from assay.lifecycle.promotion import enact, register
from assay.lifecycle.work import Work
from assay.models import Stored
from assay.results import CONFIG_FILE
from assay.session import Session
from assay.tracking.registry import Registered
from assay.tracking.runs import Run

REFRESHED = "refreshed"


def succeed(work: Work, run: Run, session: Session) -> Champion | None:
    """Returns the champion that the run met. Runs of one name take turns here."""
    result, model = work.result, Registered(run.store, work.result.name)
    with run.store.lock(result.name):
        champion = Champion.of(model)
        challenger = Challenger(work.config, work.dataset, work.job, work.outcome, result)
        ruling = challenger.meet(champion)
        register(run, result)
        enact(model, champion, ruling, result, work.config)
        stayed = champion.stored if champion and not result.promoted else None
        if stayed and (result.scheduled or not model.scheduled()):
            _refresh(stayed, work, run, session)
    return champion


def _refresh(champion: Stored, work: Work, run: Run, session: Session) -> None:
    """Some models, such as forecasters, are of use only if fitted on the latest data."""
    result, before = work.result, champion.result
    if before.data_digest == result.data_digest or changed_question(before, result, work.dataset):
        return
    refitted = work.job.refresh(champion.model(), session.workers, session.budget)
    if refitted is None:
        return
    facts = {"rows", "data_digest", "mlflow_run_id"}
    record = before.model_copy(update=result.model_dump(include=facts))
    with tempfile.TemporaryDirectory(dir=session.workspace.folder("cache")) as scratch:
        folder = Path(scratch)
        shutil.copy(champion.folder / CONFIG_FILE, folder)
        files.write_models(folder, refitted, champion.scored_model())
        files.write_profile(folder, work.profile, work.marks)
        record.write(folder)
        run.upload(*folder.iterdir(), under=REFRESHED)
    why = f"the method of version {before.model_version} ({before.best}), refitted on the new data"
    model = Registered(run.store, result.name)
    result.champion_version = model.add(run, f"This is {why}.", REFRESHED)
    model.crown(result.champion_version, f"it is {why}", scheduled=result.scheduled)
    result.promotion = f"{result.promotion} In use now is version {result.champion_version}: {why}."
