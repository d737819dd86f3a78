"""Finished trials on disk: their models stay out of memory, and a killed search can resume."""

import itertools
import pickle
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from assay.locks import try_lock
from assay.search.trials import Trial


@dataclass(frozen=True)
class Journal:
    folder: Path

    def record(self, trial: Trial) -> Trial:
        """Store a trial whose units' models are pickles, and return it without them."""
        model_file = None
        if trial.status == "scored":
            model_file = self.folder / f"{trial.number}.models"
            model_file.write_bytes(pickle.dumps([unit.model for unit in trial.results.values()]))
        results = {at: replace(unit, model=None) for at, unit in trial.results.items()}
        light = replace(trial, results=results, model_file=model_file)
        # One that ran out of time deserves another go.
        if trial.status != "out_of_time":
            partial = self.folder / f"{trial.number}.partial"
            partial.write_bytes(pickle.dumps(light))
            partial.replace(partial.with_suffix(".trial"))
        return light

    def recorded(self) -> dict[int, Trial]:
        trials = (pickle.loads(path.read_bytes()) for path in self.folder.glob("*.trial"))
        return {trial.number: trial for trial in sorted(trials, key=lambda t: t.number)}


class Claim:
    """A journal that no other live command has: a killed search's with this key, or a new one."""

    def __init__(self, shelf: Path, key: str) -> None:
        left = sorted(path for path in shelf.glob(f"{key}-*") if path.is_dir())
        for folder in itertools.chain(left, (shelf / f"{key}-{n}" for n in itertools.count())):
            if lock := try_lock(folder.with_suffix(".lock")):
                break
        assert lock
        folder.mkdir(exist_ok=True)
        self.journal, self._lock = Journal(folder), lock

    def release(self, *, keep: bool) -> None:
        if not keep:
            # The records first: one without its models could not be resumed.
            for record in self.journal.folder.glob("*.trial"):
                record.unlink()
            shutil.rmtree(self.journal.folder)
        self._lock.release()
