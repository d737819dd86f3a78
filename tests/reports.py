"""Reports without a whole run."""

import math
from pathlib import Path

from assay.config.loading import load_config
from assay.report.html import write_report
from assay.results import Part, Result
from assay.search.trials import best_first

ROOT = Path(__file__).parents[1]


def solve_config(solve, config, trials=2):
    """The stages of a run on `config`, cut down to a few trials."""
    unwanted = {"data", "budget", "trials", "workers", "out", "cluster"}
    settings = config.model_dump(exclude_unset=True, exclude=unwanted)
    return solve(config.data, trials=trials, **settings)


def solve_example(solve, path, trials=3):
    return solve_config(solve, load_config(path, {}), trials)


def write_solved(solved, folder):
    """The report of what the `solve` fixture returns."""
    question, job, outcome = solved.question, solved.job, solved.outcome
    metrics = {name: value for name, value in outcome.metrics.items() if math.isfinite(value)}
    shown = dict.fromkeys([job.metric.name, *question.problem.headline])
    result = Result(
        name=question.config.name,
        status="succeeded",
        problem=question.problem.name,
        target=question.config.target,
        metric=job.metric.name,
        higher_is_better=job.metric.higher_is_better,
        headline=[name for name in shown if name in metrics],
        best=outcome.best,
        basis=outcome.basis,
        metrics=metrics,
        baseline=outcome.baseline,
        intervals=outcome.intervals,
        leaderboard=best_first([*solved.findings.leaderboard, *outcome.entries], job.metric),
        recipe=[Part(part.algorithm, dict(part.params), part.weight) for part in outcome.recipe],
        excluded_columns=job.excluded,
        notes=[*question.notes, *job.notes, *outcome.notes],
    )
    write_report(folder, result, question.dataset, solved.findings.trials, outcome.exhibits)
    return folder / "report.html"
