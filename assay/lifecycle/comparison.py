"""What differs between two runs, and a list of many, as lines of text."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from assay.errors import some
from assay.models import Stored
from assay.report.text import aligned
from assay.report.words import number, winner
from assay.results import Result

if TYPE_CHECKING:
    from assay.tracking.history import PastRun
    from assay.tracking.registry import Change, Version


def differences(first: Stored, second: Stored, titles: tuple[str, str]) -> list[str]:
    a, b = first.result, second.result
    rows = [("", *titles, "change"), ("winner", winner(a), winner(b), "")]
    for name in dict.fromkeys([*a.headline, *b.headline, *a.metrics, *b.metrics]):
        change = b.metrics[name] - a.metrics[name] if name in a.metrics and name in b.metrics else 0
        shown = f"{'+' * (change > 0)}{number(change)}" if change else ""
        rows.append((name, number(a.metrics.get(name)), number(b.metrics.get(name)), shown))
    settings = [run.config().model_dump(mode="json") for run in (first, second)]
    lines = [*aligned(rows), "", *_data(a, b)]
    lines.append(f"The winner's settings: {'the same' if a.recipe == b.recipe else 'differ'}.")
    lines += _changes("Config", *settings) + _changes("Libraries", a.versions, b.versions)
    if a.holdout_digest != b.holdout_digest:
        lines.append(
            "Warning: the holdouts differ, so the scores were measured on different cases."
        )
    if b.contest and b.promotion:
        lines.append(f"When {titles[1]} ran: {b.promotion}")
    return lines


def history(runs: Sequence["PastRun"], champions: Mapping[str, "Version | None"]) -> list[str]:
    rows = [("run", "started", "name", "version", "status", "best", "score", "holdout", "")]
    for run in runs:
        marks = {"scheduled": run.scheduled, "cleaned": run.cleaned}
        if (champion := champions[run.name]) and champion.run == run.id:
            own = champion.number == run.version
            marks = {
                "champion" if own else f"refitted the champion as {champion.number}": True
            } | marks
        rows.append(
            (
                run.id[:8],
                f"{run.started.astimezone():%Y-%m-%d %H:%M}",
                run.name,
                str(run.version or ""),
                run.status,
                run.best or "",
                "" if run.score is None else f"{run.metric} {number(run.score)}",
                (run.holdout or "")[:6],
                ", ".join(mark for mark, holds in marks.items() if holds),
            )
        )
    return aligned(rows)


def reigns(changes: Sequence["Change"]) -> list[str]:
    rows = [
        (f"{c.when.astimezone():%Y-%m-%d %H:%M}", str(c.version), c.who, c.why)
        for c in changes[::-1]
    ]
    return aligned([("champion since", "version", "by", "why"), *rows])


def _data(a: Result, b: Result) -> list[str]:
    if a.data_digest == b.data_digest:
        lines = [f"Data: the same {a.rows:,} rows."]
    else:
        lines = [f"Data: differs, {a.rows:,} rows against {b.rows:,}."]
    for label, names in {
        "new columns": [name for name in b.columns if name not in a.columns],
        "columns gone": [name for name in a.columns if name not in b.columns],
        "now left out": [name for name in b.excluded_columns if name in a.inputs],
        "now used": [name for name in a.excluded_columns if name in b.inputs],
    }.items():
        lines += [f"  {label}: {some(names)}"] if names else []
    return lines


def _changes(title: str, a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    def shown(value: Any) -> str:
        return "unset" if value in (None, [], {}) else json.dumps(value, ensure_ascii=False)

    keys = [key for key in {**a, **b} if a.get(key) != b.get(key)]
    lines = [f"  {key}: {shown(a.get(key))} -> {shown(b.get(key))}" for key in keys]
    return [f"{title}:", *lines] if lines else [f"{title}: the same."]
