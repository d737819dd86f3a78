"""Registering a run's model, and changing the champion."""

import shlex

from assay.config import Config
from assay.errors import UsageError
from assay.lifecycle.champion import Champion, Ruling, stored_version
from assay.lifecycle.references import open_store, split_reference
from assay.report.words import number, winner
from assay.results import Result
from assay.tracking.registry import CHAMPION, Change, Registered
from assay.tracking.runs import Run
from assay.tracking.store import Store


def register(run: Run, result: Result) -> None:
    score = number(result.metrics.get(str(result.metric)))
    description = f"{winner(result)}: {result.metric} {score} on {result.basis}."
    result.model_version = Registered(run.store, result.name).add(run, description)


def enact(
    model: Registered, champion: Champion | None, ruling: Ruling, result: Result, config: Config
) -> None:
    """Act on a ruling as far as the run may, and record what happened in its result."""
    assert result.model_version
    version, result.contest = result.model_version, ruling.contest
    command = f"`assay promote {shlex.quote(f'{result.name}@{version}')}`"
    stays = f"Version {champion.version} stays the champion" if champion else ""
    if champion and not result.scheduled and model.scheduled():
        merit = "would have won" if ruling.wins else "would not have won"
        text = (
            f"{stays}: a schedule maintains it, and this run was by hand. Version {version} "
            f"{merit}, as {ruling.why}. {command} would put it in use."
        )
    elif champion and not ruling.wins:
        text = f"{stays}, as {ruling.why}. {command} overrides that."
    elif champion and config.promotion == "approval":
        model.nominate(version)
        text = f"Version {version} awaits approval, as {ruling.why}. {command} approves it."
    else:
        model.crown(version, ruling.why, scheduled=result.scheduled)
        text, result.promoted = f"Version {version} is the champion, as {ruling.why}.", True
    result.promotion = text
    result.champion_version = champion.version if champion and not result.promoted else version
    if result.scheduled:
        model.set_scheduled(True)


def promote(store: Store, reference: str, why: str) -> Change | None:
    """Make `NAME@VERSION` the champion. None means that it already was."""
    name, which = split_reference(reference)
    if not which:
        raise UsageError(f"Say which version: {name}@VERSION. `assay runs {name}` lists them.")
    model = Registered(store, name)
    with model.store.lock(name):
        version = model.require(which)
        stored_version(model.store, version)
        if model.aliases().get(CHAMPION) == version.number:
            return None
        return model.crown(version.number, why)


def release(name: str) -> None:
    """No schedule maintains this model any more, so runs by hand may replace its champion."""
    Registered(open_store(), name).set_scheduled(False)
