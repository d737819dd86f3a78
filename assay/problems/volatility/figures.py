"""The tables and figures of a volatility forecast."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.exhibits import Band, Exhibit, Figure, Layer, Line, Points, Table
from assay.metrics.forecasting import variance_losses
from assay.problems.series.diagnostics import Diagnosis
from assay.problems.series.figures import correlograms, verdicts_table
from assay.problems.volatility.returns import Market, Risk, Window

SHOWN = 750


def exhibits(
    market: Market,
    holdout: Sequence[Window],
    held: Sequence[Risk],
    final: Sequence[Risk],
    verdicts: Sequence[Diagnosis],
) -> list[Exhibit]:
    """Of many series, the figures show the one whose held-out gain is the median."""
    gains = pd.Series(
        [_gain(market, *pair) for pair in zip(holdout, held, strict=True)]
    ).sort_values()
    typical = int(gains.index[len(gains) // 2])
    window = holdout[typical]
    name, risk = market.name(window.series), final[window.series]
    returns = market.returns[window.series][: window.seen]
    coefficients = pd.DataFrame(risk.fit.coefficients.items(), columns=["coefficient", "value"])
    names = [market.name(holdout[at].series) for at in gains.index]
    ranking = pd.DataFrame({"id": names, "QLIKE gained over a constant variance": gains})[::-1]
    return [
        _forecast(market, window.series, risk),
        _backtest(market, window, held[typical]),
        *([Table("The best and worst series", ranking)] if len(holdout) > 1 else []),
        *(
            [Table(f"{risk.algorithm} for {name}", coefficients, section="explanation")]
            if len(coefficients)
            else []
        ),
        *([verdicts_table(verdicts)] if verdicts else []),
        *correlograms(returns, 1, "returns")[:1],
        *correlograms((returns - returns.mean()) ** 2, 1, "squared returns"),
    ]


def _gain(market: Market, window: Window, risk: Risk) -> float:
    own, plain = (
        variance_losses(market.squares(window), found.fit.variance[window.seen :])["qlike"]
        for found in (risk, market.risk(None, {}, window))
    )
    return float(np.mean(plain - own))


def _figure(
    market: Market, title: str, y_label: str, layers: Sequence[Layer], caption: str
) -> Figure:
    time = market.terms.keys.time
    return Figure(title, time.name if time else "row", y_label, layers, caption, wide=True)


def _forecast(market: Market, series: int, risk: Risk) -> Figure:
    shown = slice(-min(SHOWN, max(150, 10 * market.terms.horizon)), None)
    times, past = market.times[series][shown], np.sqrt(risk.fit.variance[shown])
    ahead = (
        np.append(times[-1], market.future[series]),
        np.append(past[-1], np.sqrt(risk.fit.ahead)),
    )
    layers: list[Layer] = [
        Points(times, np.abs(market.returns[series][shown]), "size of the return"),
        Line(times, past, "volatility"),
        Line(*ahead, "forecast"),
    ]
    caption = "Volatility is the standard deviation of one step's return."
    return _figure(market, f"Volatility of {market.name(series)}", "volatility", layers, caption)


def _backtest(market: Market, window: Window, risk: Risk) -> Figure:
    shown = slice(max(window.seen, window.end - SHOWN), None)
    times, returns = market.times[window.series][shown], market.returns[window.series][shown]
    variance = risk.fit.variance[shown]
    floor, width = -risk.value_at_risk(variance), 2 * np.sqrt(variance)
    layers: list[Layer] = [
        Band(times, risk.fit.mean - width, risk.fit.mean + width, "two standard deviations"),
        Line(times, returns, "return"),
        Line(times, floor, "value at risk"),
        Points(times[returns < floor], returns[returns < floor], "breach"),
    ]
    caption = "Each step was forecast from those before it, by a model fitted before the holdout."
    return _figure(market, "The holdout", "return", layers, caption)
