"""The algorithms as users see them listed."""

from dataclasses import dataclass

from assay.problems import problem_named


@dataclass(frozen=True)
class Listed:
    name: str
    problem: str
    summary: str
    library: str
    interpretable: bool


def listing(name: str) -> list[Listed]:
    problem = problem_named(name)
    rows = [
        Listed(found.name, problem.name, found.summary, found.library, found.interpretable)
        for found in problem.algorithms().values()
    ]
    if problem.combines:
        rows.append(Listed("blend", problem.name, "A weighted mix of the others.", "assay", False))
    return rows
