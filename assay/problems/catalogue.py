"""The algorithms as users see them listed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from assay.problems import problem_named

PREAMBLE = """\
# Algorithms

<!-- Written by `assay algorithms --markdown > docs/algorithms.md`. -->

Every algorithm of a problem is queued, the likeliest first. One that cannot serve the data
declines, and the leaderboard gives its reason.

| option | effect |
|---|---|
| `--algorithms A,B` | Tries only those, beside the baseline. |
| `--algorithms all` | Gives each a trial before any gets a second. |
| `--algorithms interpretable` | Tries those marked below, and ships a single model. |

When an interpretable classifier or regression ships alone, the report shows the model itself in
your own column names and units, and the results folder holds it as CSV."""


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


def page(listed: Mapping[str, Sequence[Listed]]) -> list[str]:
    """The lines of `docs/algorithms.md`."""
    lines = [PREAMBLE]
    for problem, rows in listed.items():
        lines += ["", f"## {problem}", "", "| name | what it is | from | interpretable |"]
        lines.append("|---|---|---|---|")
        for row in rows:
            summary, readable = row.summary.replace("|", r"\|"), "yes" if row.interpretable else ""
            lines.append(f"| `{row.name}` | {summary} | {row.library} | {readable} |")
    return lines
