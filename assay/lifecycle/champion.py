"""The model in use, and whether a new one should replace it."""

from dataclasses import dataclass, replace
from functools import cached_property

from assay.config import Config
from assay.config.lifecycle import duration
from assay.data.dataset import Dataset
from assay.errors import AssayError, UsageError
from assay.lifecycle.identity import changed_question, fingerprint
from assay.lifecycle.paired import paired_test
from assay.models import Stored
from assay.problems.base import Job, Model, Outcome
from assay.report.words import number
from assay.results import Contest, Result
from assay.tracking.registry import Registered, Version, fetch
from assay.tracking.store import Store

BETTER, WORSE = 0.01, 0.05
"""The one-sided levels at which a challenger counts as better, and as worse."""
FULLER = 1.5


def stored_version(store: Store, version: Version) -> Stored:
    """The registry knows the number even of a run that was killed before it could record it."""
    stored = Stored.open(fetch(store, version.run, version.results))
    stored.result.model_version = version.number
    return stored


@dataclass(frozen=True)
class Champion:
    version: int
    stored: Stored | None
    """None if its files are gone."""

    @classmethod
    def of(cls, model: Registered) -> "Champion | None":
        if not (version := model.version()):
            return None
        try:
            return cls(version.number, stored_version(model.store, version))
        except UsageError:
            return cls(version.number, None)

    @cached_property
    def scored_model(self) -> Model | None:
        return self.stored.scored_model() if self.stored else None


@dataclass(frozen=True)
class Ruling:
    wins: bool
    why: str
    contest: Contest | None = None


@dataclass(frozen=True, eq=False)
class Challenger:
    config: Config
    dataset: Dataset
    job: Job
    outcome: Outcome
    result: Result

    def meet(self, champion: Champion | None) -> Ruling:
        """Who should be the champion on merit. Whether a run may act on that is decided apart."""
        if champion is None:
            return Ruling(True, "there was none before")
        rival = f"version {champion.version}"
        if champion.stored is None:
            return Ruling(True, f"the files of {rival} are gone")
        before = champion.stored.result
        if change := changed_question(before, self.result, self.dataset):
            return Ruling(True, f"{change}, so it cannot be compared with {rival}")
        try:
            theirs, ours = champion.scored_model, self.outcome.scored_model
            duel = self.job.duel(theirs, ours) if theirs and ours else None
        except AssayError as error:
            return Ruling(True, f"{rival} no longer works ({str(error).rstrip('.')})")
        if duel is None:
            return Ruling(True, "with no ground truth to compare on, the newest run wins")
        contest = paired_test(duel, self.job.metric)
        ruling = replace(self._on_merit(champion.stored, rival, contest), contest=contest)
        limit = self.config.max_age
        stale = limit and self.result.started - before.started > duration(limit)
        if stale and not ruling.wins and not self._is_worse(before, contest):
            why = f"{rival} is older than {limit}, and the new model is not shown to be worse"
            return Ruling(True, why, contest)
        return ruling

    def _is_worse(self, before: Result, contest: Contest | None) -> bool:
        """With no cases to test on, the scores that the two runs recorded are all there is."""
        if contest:
            return contest.p_value > 1 - WORSE
        metric = self.job.metric
        theirs, ours = before.metrics.get(metric.name), self.result.metrics.get(metric.name)
        return theirs is None or ours is None or metric.loss(ours) > metric.loss(theirs)

    def _on_merit(self, champion: Stored, rival: str, contest: Contest | None) -> Ruling:
        if contest is None:
            return Ruling(False, "too few held-out cases are new to both models to compare them")
        chance = "p < 0.001" if contest.p_value < 0.001 else f"p = {contest.p_value:.2g}"
        scores = (
            f"{self.result.metric} {number(contest.challenger)} against {number(contest.champion)} "
            f"on {contest.cases:,} cases new to both"
        )
        if contest.p_value > 1 - WORSE:
            return Ruling(False, f"the new model is worse: {scores}")
        if contest.p_value >= BETTER:
            return Ruling(False, f"the new model is not clearly better: {scores}, {chance}")
        if self._is_reseeded(champion):
            return Ruling(False, f"the new model differs only by its seed: {scores}")
        return Ruling(True, f"it beat {rival}: {scores}, {chance}")

    def _is_reseeded(self, champion: Stored) -> bool:
        """On a large holdout even the luck of a seed is significant. A fuller search is no luck."""
        before, now, theirs = champion.result, self.result, champion.config()
        as_theirs = fingerprint(self.config.model_copy(update={"seed": theirs.seed}), self.dataset)
        tried = [sum(entry.trials for entry in result.leaderboard) for result in (before, now)]
        repeated = as_theirs == before.fingerprint and tried[1] <= FULLER * tried[0]
        return (repeated and before.versions == now.versions) or (
            (before.data_digest, before.recipe) == (now.data_digest, now.recipe)
        )
