"""After the search: score the winner on the holdout, and fit it to every return."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.exhibits import Note
from assay.metrics.forecasting import overall, variance_losses
from assay.problems.base import Outcome
from assay.problems.series import diagnostics
from assay.problems.series.diagnostics import Diagnosis
from assay.problems.series.evaluation import uncertainty
from assay.problems.series.rows import labelled
from assay.problems.volatility.figures import exhibits
from assay.problems.volatility.model import VolatilityModel
from assay.problems.volatility.returns import Market, Risk
from assay.search.budget import Budget
from assay.search.trials import Ingredient, Trial
from assay.search.waiting import finish
from assay.search.workers import Workers

if TYPE_CHECKING:
    from assay.problems.volatility.job import VolatilityJob


def conclude(job: "VolatilityJob", winner: Trial, workers: Workers, budget: Budget) -> Outcome:
    market, count = job.workload, len(job.holdout)
    method = job.algorithms[winner.algorithm], winner.params
    windows = [*job.holdout, *(market.whole(window.series) for window in job.cuts)]
    risks = job.risks(*method, windows, workers, budget)
    held, final = risks[:count], risks[count:]
    calls = [workers.submit(Market.diagnose, window) for window in job.cuts]
    done = finish(calls, workers, budget, at_least=1.0)
    verdicts = [call.result() if call in done else None for call in calls]
    scored = _holdout_table(job, held)
    plain = _holdout_table(job, [market.risk(None, {}, window) for window in job.holdout])
    losses, floor = _losses(job, scored), _losses(job, plain)
    intervals, doubts = uncertainty(losses, floor, job.groups, job.metric.name)
    breaches = int(scored["breach"].sum())
    table, forecast = _series_table(market, verdicts, final), market.forecast(final)
    tested = [verdict for verdict in verdicts if verdict]
    some = f" of {count} of the {len(final):,} series" if len(final) > 1 else ""
    return Outcome(
        best=winner.algorithm,
        model=VolatilityModel(market.terms, *method, market.rows, forecast),
        recipe=[Ingredient(winner.algorithm, winner.params)],
        basis=f"the last {len(scored):,} returns{some}, each forecast one step ahead",
        metrics={name: overall(name, loss) for name, loss in losses.items()}
        | {"breaches": breaches},
        baseline={name: overall(name, loss) for name, loss in floor.items()},
        intervals=intervals,
        scored_model=VolatilityModel(market.terms, *method, market.rows),
        outputs={"forecast.csv": forecast, "diagnostics.csv": table, "holdout.csv": scored},
        exhibits=exhibits(market, job.holdout, held, final, tested),
        notes=[
            *(doubts if winner.algorithm != "constant" else []),
            _breach_note(breaches, len(scored), 1 - market.terms.risk_level),
            *_test_notes(tested, table, winner.algorithm),
        ],
    )


def _holdout_table(job: "VolatilityJob", risks: Sequence[Risk]) -> pd.DataFrame:
    market, parts = job.workload, []
    for risk, window in zip(risks, job.holdout, strict=True):
        held, variance = slice(window.seen, None), risk.fit.variance[window.seen :]
        columns = {
            "time": market.times[window.series][held],
            "return": market.returns[window.series][held],
            "volatility": np.sqrt(variance),
            "value_at_risk": risk.value_at_risk(variance),
        }
        part = pd.DataFrame(columns).assign(breach=lambda t: -t["return"] > t["value_at_risk"])
        parts.append(labelled(market.rows.ids, np.full(len(part), window.series), part))
    return pd.concat(parts, ignore_index=True)


def _losses(job: "VolatilityJob", table: pd.DataFrame) -> dict[str, Floats]:
    losses = variance_losses(job.squares(job.holdout), table["volatility"].to_numpy() ** 2)
    return losses | {"breach_rate": table["breach"].to_numpy(float)}


def _series_table(
    market: Market, verdicts: Sequence[Diagnosis | None], final: Sequence[Risk]
) -> pd.DataFrame:
    pairs = zip(market.returns, final, strict=True)
    shocks = [(returns - risk.fit.mean) / np.sqrt(risk.fit.variance) for returns, risk in pairs]
    table = diagnostics.table(verdicts, 1).assign(
        model=[risk.algorithm for risk in final],
        residual_ljung_box_p=[diagnostics.ljung_box(z, 1).p for z in shocks],
        squared_residual_ljung_box_p=[diagnostics.ljung_box(z**2, 1).p for z in shocks],
    )
    coefficients = pd.DataFrame([dict(risk.fit.coefficients) for risk in final])
    return labelled(market.rows.ids, np.arange(len(final)), table.join(coefficients))


def _breach_note(breaches: int, count: int, rate: float) -> Note:
    from scipy.stats import binomtest

    text = f"The loss passed the value at risk in {breaches:,} of {count:,} held-out steps"
    if binomtest(breaches, count, rate).pvalue > diagnostics.LEVEL:
        return Note(f"{text}, which fits the {rate * count:.1f} expected.")
    return Note(f"{text}, and {rate * count:.1f} were expected: chance hardly explains that.", True)


def _test_notes(verdicts: Sequence[Diagnosis], table: pd.DataFrame, best: str) -> list[Note]:
    clustered = sum(verdict.clustered_variance is True for verdict in verdicts)
    left = int((table["squared_residual_ljung_box_p"] < diagnostics.LEVEL).sum())
    if len(table) > 1:
        texts = [
            f"The variance clusters in {clustered:,} series, and in the residuals of {left:,}."
        ]
    elif clustered:
        rest = "Some of that is left in" if left else "None of that is left in"
        texts = [f"Calm and wild periods cluster (ARCH test). {rest} the winner's residuals."]
    else:
        texts = ["The ARCH test finds no clustering of calm and wild periods."]
    if best == "constant":
        texts.append("No model clearly beat a constant variance in the backtests.")
    notes = list(map(Note, texts))
    if unfitted := int((table["model"] != best).sum()):
        text = f"{best} was not fitted to {unfitted:,} series, so their variance is constant."
        notes.append(Note(text, warning=True))
    return notes
