"""The few lines that end a run."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from assay.errors import some
from assay.report.words import interval, number, reading, winner
from assay.results import Result


def summary(result: Result, folder: Path) -> list[str]:
    lines = [f"Best: {winner(result)}, chosen by {result.metric}. On {result.basis}:"]
    rows = [
        (
            "",
            "model",
            "95% interval" if result.intervals else "",
            "baseline" if result.baseline else "",
            "",
        )
    ]
    for name in result.headline:
        value = result.metrics[name]
        baseline = number(result.baseline.get(name))
        rows.append((name, number(value), interval(result, name), baseline, reading(name, value)))
    lines += [f"  {line}" for line in aligned(rows)]
    lines += [f"Warning: {note.text}" for note in result.notes if note.warning]
    lines += [note.text for note in result.notes if not note.warning]
    lines += left_out(result.excluded_columns)
    lines += [
        f"{e.algorithm} failed: {e.reason}" for e in result.leaderboard if e.status == "failed"
    ]
    return [
        *lines,
        f"Results: {folder}",
        "Next: open report.html there, `assay predict` it, or `assay ui`.",
    ]


def left_out(excluded: dict[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in excluded.items():
        by_reason[reason].append(name)
    return [f"Left out {some(names)}: {reason}." for reason, names in by_reason.items()]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(c.ljust(w) for c, w in zip(row, widths, strict=True) if w).rstrip()
        for row in rows
    ]
