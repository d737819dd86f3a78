"""What a run tells whoever started it."""

from collections.abc import Sequence

from assay.search.trials import Entry, Trial


class Progress:
    """Says nothing. The command line has subclasses that do."""

    def stage(self, name: str) -> None:
        pass

    def say(self, text: str) -> None:
        pass

    def trial(self, trial: Trial, leaderboard: Sequence[Entry], metric: str) -> None:
        pass
