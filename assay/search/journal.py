"""Finished trials on disk: their models stay out of memory, and a killed search can resume."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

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
