"""How long publishing will take, so that the search leaves time for it."""

import contextlib
from pathlib import Path

from assay.models import SCORED_MODEL_FILE, Stored
from assay.search.trials import Metric, Trial, ranked

LEAST_SECONDS = 2.0
"""The report, the model's files, MLflow and stopping."""
CONTEST_SECONDS = 0.7
CONTEST_SECONDS_PER_BYTE = 5e-8
"""Of the champion's scored model, to load it and predict the holdout. Boosters take the longest."""
SECONDS_PER_ROW = 2e-6
SECONDS_PER_BYTE = 1e-8
LEADERS = 3


def contest_seconds(champion: Stored, *, refits: bool) -> float:
    """A job that `refits` its champion fits it twice, as the champion's own run did."""
    size = sum(path.stat().st_size for path in champion.folder.glob(SCORED_MODEL_FILE))
    fitting = 1.5 * refits * champion.result.evaluation_seconds
    return CONTEST_SECONDS + CONTEST_SECONDS_PER_BYTE * size + fitting


class PublishingCost:
    """Estimated from the sizes of the data and models, and corrected by how the last run went."""

    def __init__(self, memory: Path, rows: int, contest: float = 0.0) -> None:
        self._memory = memory
        self._fixed = LEAST_SECONDS + SECONDS_PER_ROW * rows + contest
        self._leaders: list[Trial] = []
        self._bytes, self._correction = 0, 1.0
        with contextlib.suppress(OSError, ValueError):
            self._correction = max(1.0, float(memory.read_text(encoding="utf-8")))

    @property
    def seconds(self) -> float:
        return self._correction * self._estimate

    def tell(self, trial: Trial, metric: Metric) -> None:
        """The winner is made of the best trials, so their models foretell its size."""
        self._leaders = ranked([*self._leaders, trial], metric)[:LEADERS]
        self._bytes = sum(t.model_file.stat().st_size for t in self._leaders if t.model_file)

    def remember(self, seconds: float) -> None:
        self._memory.write_text(f"{seconds / self._estimate:.3f}", encoding="utf-8")

    @property
    def _estimate(self) -> float:
        return self._fixed + SECONDS_PER_BYTE * self._bytes
