"""Fitting a run's recorded winner again, without a search."""

from collections.abc import Sequence
from pathlib import Path

from assay.errors import AssayError
from assay.exhibits import Note
from assay.lifecycle.work import Work
from assay.models import Stored
from assay.problems.base import Job
from assay.problems.question import pose
from assay.report.html import write_report
from assay.results import Result, default_folder, earlier_result, staged
from assay.search.budget import Budget
from assay.search.engine import run_unit
from assay.search.journal import Claim, Journal
from assay.search.trials import Candidate, Ingredient, Trial, best_first, summarise
from assay.search.workers import Workers
from assay.versions import versions
from assay.workspace import Workspace


def reproduce(
    original: Stored, workers: Workers, data: Path | None = None, out: Path | None = None
) -> Stored:
    """The new results folder. Nothing is logged or promoted: `assay log` can do that."""
    if out:
        earlier_result(out)
    budget, workspace, config = Budget(None), Workspace.open(), original.config()
    if data:
        config = config.model_copy(
            update={"data": data.absolute(), "query": None, "database": None}
        )
    result = Result(name=original.result.name, versions=versions())
    work = Work(pose(config), result)
    if result.data_digest != original.result.data_digest:
        # Loading Great Expectations takes seconds, and the same data has passed it before.
        from assay.validation import reject_failures, validate

        checks = work.problem.checks(work.config, work.dataset)
        result.validation = validate(work.dataset, checks, config.expectations)
        reject_failures(result.validation)
    else:
        result.validation = original.result.validation
    work.prepare()
    job, claim = work.job, Claim(workspace.folder("searches"), "reproduction")
    try:
        trials = _refit(job, original.result.recipe, workers, claim.journal)
        names = dict.fromkeys(trial.algorithm for trial in trials)
        rows = [summarise(n, [t for t in trials if t.algorithm == n], job.metric) for n in names]
        work.searched(trials, best_first(rows, job.metric))
        work.concluded(job.conclude(trials, workers, budget))
    finally:
        claim.release(keep=False)
    result.notes.append(Note(f"This is {original.title} fitted again, without a search."))
    out = out or default_folder(workspace.root, result)
    with staged(out) as folder:
        work.write(folder)
        result.seconds = budget.elapsed
        write_report(folder, result, work.dataset, trials, work.outcome.exhibits)
        result.write(folder)
    return Stored(out, result)


def _refit(
    job: Job, recipe: Sequence[Ingredient], workers: Workers, journal: Journal
) -> list[Trial]:
    """A trial for the baseline, and one for each part of the winner, whose weights are fixed."""
    candidates = [
        Candidate(name, algorithm.starts(job.shape)[0].params)
        for name, algorithm in job.algorithms.items()
        if algorithm.baseline
    ]
    for part in recipe:
        if part.algorithm not in job.algorithms:
            raise AssayError(f"The run used {part.algorithm!r}, which is not installed here.")
        if (candidate := Candidate(part.algorithm, part.params)) not in candidates:
            candidates.append(candidate)
    workers.share(job.workload)
    calls = [
        [
            workers.submit(run_unit, job.algorithms[c.algorithm], c.params, u, None)
            for u in job.units(c)
        ]
        for c in candidates
    ]
    trials = []
    for number, (candidate, units) in enumerate(zip(candidates, calls, strict=True)):
        for error in filter(None, (unit.exception() for unit in units)):
            raise AssayError(f"{candidate.algorithm} could not be fitted again: {error}")
        results = [unit.result() for unit in units]
        trial = Trial(number, candidate, "scored", dict(enumerate(results)), job.score(results))
        trials.append(journal.record(trial))
    job.fixed = {
        trials[candidates.index(Candidate(p.algorithm, p.params))]: p.weight for p in recipe
    }
    return trials
