"""The few lines that end a run."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from assay.errors import some
from assay.report.words import clipped, interval, judged, listed, number, reading, winner
from assay.results import Result

MOST_REASONS = 3
MOST_NAMES = 6


def summary(result: Result, folder: Path) -> list[str]:
    return [
        *findings(result),
        f"Results: {folder}",
        "Next: open report.html there, `assay predict` it, or `assay ui`.",
    ]


def findings(result: Result) -> list[str]:
    chosen = f", chosen by {result.metric}" * judged(result)
    lines = [f"{'Best' if chosen else 'Method'}: {winner(result)}{chosen}. On {result.basis}:"]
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
    return [*lines, *left_out(result.excluded_columns), *_failures(result)]


def left_out(excluded: dict[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in excluded.items():
        by_reason[reason].append(name)
    return [f"Left out {some(names, MOST_NAMES)}: {why}." for why, names in by_reason.items()]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(c.ljust(w) for c, w in zip(row, widths, strict=True) if w).rstrip()
        for row in rows
    ]


def _failures(result: Result) -> list[str]:
    failed = [entry for entry in result.leaderboard if entry.status == "failed"]
    if len(failed) > MOST_REASONS:
        return [f"{listed([entry.algorithm for entry in failed])} failed: the report says why."]
    return [f"{e.algorithm} failed: {clipped(' '.join(str(e.reason).split()))}" for e in failed]
