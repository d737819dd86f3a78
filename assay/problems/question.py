"""From a config to a settled question: the problem, the data, and no default left open."""

import re
from dataclasses import dataclass

from assay.config import COMMON, Config
from assay.data.dataset import Dataset
from assay.errors import UsageError
from assay.exhibits import Note
from assay.plugins import load_plugins
from assay.problems import NAMES, problem_named
from assay.problems.base import Problem


@dataclass(frozen=True, eq=False)
class Question:
    problem: Problem
    config: Config
    dataset: Dataset
    notes: tuple[Note, ...]


def experiment_name(config: Config) -> str:
    stem = re.sub(r"[-_ ]*(?:[*?]|\[.*?])+", "", config.data.name.partition(".")[0])
    stem = stem.strip("-_ ") or config.data.parent.name
    default = "-".join(filter(None, [stem, config.target and config.target.strip().lower()]))
    return config.name or re.sub(r"[/\\:@*?]", "_", default)[:200] or "data"


def pose(config: Config) -> Question:
    """Load the data, and infer the problem if the user named none."""
    load_plugins(config.plugins)
    notes = []
    if config.problem:
        problem = problem_named(config.problem)
        dataset = problem.load(config)
    else:
        dataset = Dataset.read(config)
        problem, reason = _infer(config, dataset)
        notes.append(Note(f"The problem is {problem.name}, {reason}."))
    read = {key for group in COMMON + problem.settings for key in group.model_fields}
    for key in sorted(config.model_dump(exclude_defaults=True).keys() - read):
        raise UsageError(f"The setting {key!r} does not apply to {problem.name}. Remove it.")
    problem.algorithms(config)
    settled = {
        "problem": problem.name,
        "metric": problem.metric(config).name,
        "name": experiment_name(config),
        "budget": config.seconds,
        "seed": config.seed,
    }
    return Question(problem, config.model_copy(update=settled), dataset, (*notes, *dataset.notes))


def _infer(config: Config, dataset: Dataset) -> tuple[Problem, str]:
    for problem in map(problem_named, NAMES):
        if reason := problem.claims(config, dataset):
            return problem, reason
    raise UsageError(
        "Say what to do: --target COLUMN predicts a column, --horizon N forecasts it, "
        f"and --problem takes {', '.join(NAMES)}."
    )
