"""The time left."""

import math
import time
from dataclasses import dataclass, field


@dataclass
class Budget:
    seconds: float | None
    """With None there is no limit, and no decision may read the clock."""
    started: float = field(default_factory=time.monotonic)
    publishing: float = 0.0
    """Seconds kept back for the report, the results folder and MLflow."""
    interrupted: bool = False

    @property
    def timed(self) -> bool:
        return self.seconds is not None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def remaining(self) -> float:
        """Seconds until publishing must begin: infinite with no limit, none after Ctrl-C."""
        if self.interrupted:
            return 0.0
        if self.seconds is None:
            return math.inf
        return max(0.0, self.seconds - self.publishing - self.elapsed)
