"""A table as the search and the flow see it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from assay.arrays import Ints
from assay.data.dataset import digest
from assay.data.imputation import MOST_COLUMNS
from assay.data.schema import parse_columns
from assay.exhibits import Exhibit, Note
from assay.problems.base import Duel, Job, Model, Outcome, blends
from assay.problems.tables.concluding import Conclusion, explaining_seconds
from assay.problems.tables.fitting import TableWork
from assay.problems.tables.model import TableModel
from assay.problems.tables.prepared import Prepared
from assay.problems.tables.refitting import Refits
from assay.problems.tables.selection import Selection, Selector
from assay.problems.tables.splitting import Fold
from assay.problems.tables.target import Answers
from assay.search.budget import Budget
from assay.search.trials import Candidate, Trial, UnitResult, ranked
from assay.search.workers import Workers

SCORING_SECONDS = 0.5


class TableJob(Job):
    def __init__(
        self,
        table: Prepared,
        excluded: Mapping[str, str],
        notes: Sequence[Note],
        exhibits: Sequence[Exhibit],
    ) -> None:
        self.table, self.excluded, self.notes, self._exhibits = table, excluded, notes, exhibits
        self.metric, self.algorithms, self.shape = table.metric, table.learners, table.shape
        split = table.split
        folds = [*split.folds, *split.pairs.values(), Fold(table.final_rows, split.holdout[:0])]
        self.workload = TableWork(
            table.config,
            table.layout,
            table.cells,
            table.target,
            table.truth,
            folds,
            not split.nested,
        )
        self.refit_cost = 1.2 * table.growth
        # With no holdout, tuning would look at every row and leave none to score the result on.
        self.tunes, self.prunes = not split.nested, len(split.folds) > 2
        self.holdout_digest = digest(np.sort(table.sample.keys[table.scored_rows]))
        self._selector = Selector(table.target, self.metric, table.learners, blends(table.config))
        self._selected: tuple[list[Trial], Selection] | None = None
        self._answers: Answers | None = None

    def units(self, candidate: Candidate) -> Sequence[int]:
        return range(len(self.table.split.folds) + len(self.table.split.pairs))

    def score(self, results: Sequence[UnitResult]) -> float:
        return self.table.target.search_score(self.table.validated, self.table.joined(results))

    def variations(self, trials: Sequence[Trial]) -> Sequence[Candidate]:
        """The outlier filter and EM imputation, each on the quickest of the best it applies to."""
        config, numbers = self.table.config, self.table.cells.numbers
        fitted = [
            t for t in ranked(trials, self.metric) if not self.algorithms[t.algorithm].baseline
        ]
        filling = [t for t in fitted if self.table.learners[t.algorithm].fills_gaps(t.params)]
        options: list[tuple[list[Trial], dict[str, object]]] = []
        if config.outlier_filter == "auto":
            options.append((fitted, {"outlier_filter": True}))
        if (
            config.imputation == "auto"
            and 1 < numbers.shape[1] <= MOST_COLUMNS
            and np.isnan(numbers).any()
        ):
            options.append((filling, {"imputation": "em"}))
        return [
            Candidate(trial.algorithm, {**trial.params, **change})
            for among, change in options
            for trial in sorted(among[:3], key=self.table.cost)[:1]
            if self.tunes
        ]

    def promise(self, trials: Sequence[Trial]) -> Mapping[str, float]:
        """Mostly an algorithm's weight in the winner, and a little for its rank."""
        shares = defaultdict(float, {k: v / 4 for k, v in super().promise(trials).items()})
        for trial, weight in self._select(trials).weights.items() if shares else ():
            shares[trial.algorithm] += weight
        return shares

    def reserve(self, trials: Sequence[Trial], workers: int) -> float:
        members = self._select(trials).weights if ranked(trials, self.metric) else {}
        # Scoring and explaining run beside the final fits, and share the cores with them.
        own = SCORING_SECONDS + explaining_seconds(self.table.config.seconds)
        return max(own, Refits(self.table, members).seconds(workers) + own / workers)

    def conclude(self, trials: Sequence[Trial], workers: Workers, budget: Budget) -> Outcome:
        conclusion = Conclusion(self.table, self._selector, self._select(trials), trials)
        outcome, self._answers = conclusion.reach(workers, budget, self._exhibits)
        return outcome

    def duel(self, champion: Model, challenger: Model) -> Duel | None:
        """The challenger's side is what it was scored on, which also serves a nested table."""
        table = self.table
        assert isinstance(champion, TableModel) and champion.learned is not None and self._answers
        if {c.name for c in champion.columns} - {c.name for c in table.layout.columns}:
            return None
        seen = table.fingerprints(champion.columns)[table.scored_rows]
        fresh = ~np.isin(seen, champion.learned)
        rows = table.scored_rows[fresh]
        cells = champion.layout.cells(
            parse_columns(table.sample.frame.iloc[rows], champion.columns)
        )
        theirs = table.target.translated(
            champion.target.answer(champion.predict(cells)), champion.target
        )
        truth = table.truth[rows]

        def loss(answers: Answers) -> Callable[[Ints], float]:
            return lambda drawn: self.metric.loss(table.target.value(truth[drawn], answers[drawn]))

        return Duel(table.row_units[rows], loss(theirs), loss(self._answers[fresh]))

    def _select(self, trials: Sequence[Trial]) -> Selection:
        if self.fixed:
            predictions = {trial: self.table.out_of_fold(trial) for trial in self.fixed}
            return self._selector.weighed(self.fixed, predictions, self.table.validated)
        shortlist = self._selector.shortlist(ranked(trials, self.metric))
        if self._selected is None or self._selected[0] != shortlist:
            predictions = {trial: self.table.out_of_fold(trial) for trial in shortlist}
            self._selected = shortlist, self._selector.select(predictions, self.table.validated)
        return self._selected[1]
