"""The answer in plain words: the winner, how good it is, how sure that is, and what to mind."""

import math
from dataclasses import dataclass

import pandas as pd

from assay.exhibits import Table
from assay.report.tables import Figures
from assay.report.words import (
    ERRORS,
    counted,
    interval,
    judged,
    meaning,
    metric_name,
    number,
    reading,
    rounded,
    winner,
)
from assay.results import Result

NOTABLE_GAP = 0.1
"""Without an interval to judge by, a relative gap from validation that deserves a word."""
MOST_NOTES = 30


@dataclass(frozen=True)
class Card:
    name: str
    value: str
    baseline: str
    meaning: str
    reading: str


@dataclass(frozen=True)
class Answer:
    verdict: str
    sentences: list[str]
    cards: list[Card]
    warnings: list[str]
    notes: list[str]

    @classmethod
    def of(cls, result: Result) -> "Answer":
        cards = [
            Card(
                metric_name(name),
                value,
                baseline,
                meaning(name),
                reading(name, result.metrics[name]),
            )
            for name in result.headline
            for value, baseline in [rounded(result.metrics[name], result.baseline.get(name))]
        ]
        found = [note.text for note in result.notes if note.finding]
        told = [*found, _verdict(result), _score(result), _certainty(result), _gap(result)]
        verdict, *sentences = filter(None, told)
        return cls(
            verdict,
            sentences,
            cards,
            [note.text for note in result.notes if note.warning][:MOST_NOTES],
            [note.text for note in result.notes if not (note.warning or note.finding)][:MOST_NOTES],
        )


def metrics_table(result: Result) -> Table:
    names = list(dict.fromkeys([*result.headline, *result.metrics]))
    columns: dict[str, list[str]] = {
        "metric": [metric_name(name) for name in names],
        "model": [Figures(number(result.metrics[name])) for name in names],
        "95% interval": [Figures(interval(result, name)) for name in names],
        "baseline": [Figures(number(result.baseline.get(name))) for name in names],
        "meaning": [meaning(name) for name in names],
    }
    frame = pd.DataFrame({k: cells for k, cells in columns.items() if any(cells)}, dtype=object)
    return Table("All metrics", frame, f"Measured on {result.basis}.")


def _verdict(result: Result) -> str:
    name = winner(result)
    name = name if name == result.best else f"a {name}"
    if not judged(result):
        return f"The result comes from {name}, on {result.basis}."
    leads = _validation_score(result) == result.leaderboard[0].score
    return f"The {'best' if leads else 'chosen'} model is {name}."


def _validation_score(result: Result) -> float | None:
    return next((e.score for e in result.leaderboard if e.algorithm == result.best), None)


def _score(result: Result) -> str:
    metric = result.metric or ""
    if metric not in result.metrics or not judged(result):
        return ""
    value, floor = result.metrics[metric], result.baseline.get(metric)
    ours, theirs = rounded(value, floor)
    opening = f"On {result.basis}, its {metric_name(metric)} is {ours}"
    if floor is None:
        return f"{opening}."
    if ours == theirs:
        return f"{opening}, the same as a simple baseline's."
    word = "better" if (value > floor) == result.higher_is_better else "worse"
    share = abs(value / floor - 1) if metric in ERRORS and min(value, floor) > 0 else 0
    size = f"{_percent(share)} " if share else ""
    return f"{opening}, which is {size}{word} than the {theirs} of a simple baseline."


def _certainty(result: Result) -> str:
    metric = result.metric or ""
    if metric not in result.intervals:
        return ""
    low, high = rounded(*result.intervals[metric])
    return (
        f"Allowing for chance, the true figure is likely between {low} and {high} (95% interval)."
    )


def _gap(result: Result) -> str:
    """How far the score that chose the winner is from the one that was measured afterwards."""
    metric = result.metric or ""
    chosen, value = _validation_score(result), result.metrics.get(metric)
    if chosen is None or value is None or not result.baseline or math.isclose(chosen, value):
        return ""
    trials = counted(sum(entry.trials for entry in result.leaderboard), "candidate")
    worse = (value < chosen) == result.higher_is_better
    gap = number(float(f"{abs(value - chosen):.2g}"))
    opening = (
        f"In validation, which chose it from {trials}, it scored {rounded(chosen, value)[0]}; "
        f"the final figure is {gap} {'worse' if worse else 'better'}"
    )
    if metric in result.intervals:
        low, high = result.intervals[metric]
        if low <= chosen <= high:
            return f"{opening}, a gap that chance can explain."
    elif abs(value - chosen) <= NOTABLE_GAP * abs(chosen):
        return f"{opening}."
    if worse:
        return f"{opening}. Validation flattered it, or the data differs: go by the final figure."
    return f"{opening}. The final test may have been an easy one, so allow for both."


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.02 <= share < 0.99 or share > 1 else f"{share:.2%}"
