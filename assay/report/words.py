"""Figures as people read them."""

from assay.results import Result

STRONG_KAPPA = 0.75
ACCURATE_MAPE = 10


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def interval(result: Result, metric: str) -> str:
    return " to ".join(map(number, result.intervals.get(metric, ())))


def reading(metric: str, value: float) -> str:
    """What a figure means, where custom has a word for it."""
    if metric == "kappa" and value >= STRONG_KAPPA:
        return "strong agreement"
    return "accurate" if metric == "mape" and value < ACCURATE_MAPE else ""


def winner(result: Result) -> str:
    parts = dict.fromkeys(p.algorithm for p in sorted(result.recipe, key=lambda p: -p.weight))
    return f"{result.best} of {', '.join(parts)}" if len(result.recipe) > 1 else str(result.best)
