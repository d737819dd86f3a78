"""Reports without a whole run."""

from pathlib import Path

from assay.config.loading import load_config
from assay.lifecycle.work import Work
from assay.report.html import write_report
from assay.results import Result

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
    work = Work(solved.question, Result(name=solved.question.config.name))
    work.job, result = solved.job, work.result
    result.excluded_columns = dict(solved.job.excluded)
    result.notes += solved.job.notes
    work.searched(solved.findings.trials, solved.findings.leaderboard)
    work.concluded(solved.outcome)
    write_report(folder, result, work.dataset, work.trials, solved.outcome.exhibits)
    return folder / "report.html"
