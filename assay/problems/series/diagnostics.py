"""Statistical tests of a series, and their verdicts in plain words.

A test that does not apply, to a constant or a very short series, has no verdict and no statistics.
"""

import importlib
import math
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.estimators.seasonal import has_cycles, seasonal_index
from assay.exhibits import Note
from assay.problems.series.calendar import infer_calendar

LEVEL = 0.05
FEWEST_VALUES = 12
MOST_VALUES = 5000
STRONG_SEASON = 0.64
"""The strength from which a seasonal difference is needed (Wang, Smith and Hyndman, 2006)."""
NOT_APPLICABLE = "not applicable"


@dataclass(frozen=True)
class Diagnosis:
    white_noise: bool | None = None
    stationary: bool | None = None
    differences: int | None = None
    season: int = 1
    seasonal: bool | None = None
    seasonal_differences: int | None = None
    clustered_variance: bool | None = None
    values: int = 0
    ljung_box: float = math.nan
    ljung_box_p: float = math.nan
    seasonal_ljung_box_p: float = math.nan
    adf: float = math.nan
    adf_p: float = math.nan
    kpss: float = math.nan
    kpss_p: float = math.nan
    """Only known between 0.01 and 0.1: those two values are bounds."""
    seasonal_strength: float = math.nan
    acf_1: float = math.nan
    acf_season: float = math.nan
    pacf_2: float = math.nan
    arch_p: float = math.nan


@dataclass(frozen=True)
class LjungBox:
    statistic: float = math.nan
    p: float = math.nan
    seasonal_p: float = math.nan
    """With lags that reach two seasons back, or one on a short series."""

    @property
    def overall_p(self) -> float:
        """Of the two tests together, by Bonferroni's rule."""
        return self.p if math.isnan(self.seasonal_p) else min(1, 2 * min(self.p, self.seasonal_p))

    @property
    def white(self) -> bool | None:
        return None if math.isnan(self.p) else self.overall_p > LEVEL


def testable(values: Floats) -> bool:
    return len(values) >= FEWEST_VALUES and values.std() > 1e-9 * np.abs(values).max()


def ljung_box(values: Floats, period: int) -> LjungBox:
    from statsmodels.tsa.stattools import acf, q_stat

    values = values[np.isfinite(values)][-MOST_VALUES:]
    if not testable(values):
        return LjungBox()
    count = len(values)
    short = min(10, count // 5)
    long = period * (2 if count >= 6 * period else 1) if has_cycles(count, period) else 0
    statistics, p = q_stat(acf(values, nlags=max(short, long), fft=count > 500)[1:], count)
    seasonal = float(p[long - 1]) if long > short else math.nan
    return LjungBox(float(statistics[short - 1]), float(p[short - 1]), seasonal)


def diagnose(values: Floats, period: int) -> Diagnosis:
    """`values` has no gaps."""
    values = values[-max(MOST_VALUES, 4 * period) :]
    if testable(values):
        # It warns of p-values beyond its tables and of exact fits, by filters that its import sets.
        importlib.import_module("statsmodels.tsa.stattools")
        with warnings.catch_warnings(action="ignore"):
            try:
                return _diagnose((values - values.mean()) / values.std(), period)
            except (ValueError, OverflowError, np.linalg.LinAlgError):
                pass
    return Diagnosis(season=period, values=len(values))


def table(diagnoses: Sequence[Diagnosis | None], period: int) -> pd.DataFrame:
    """The rows of `diagnostics.csv`. None is a series that was not tested in time."""
    frame = pd.DataFrame([vars(d or Diagnosis(season=period)) for d in diagnoses], dtype=object)
    verdicts = [name for name, default in asdict(Diagnosis()).items() if default is None]
    frame[verdicts] = frame[verdicts].where(frame[verdicts].notna(), NOT_APPLICABLE)
    frame.loc[[d is None for d in diagnoses], verdicts] = "out of time"
    return frame.infer_objects()


def verdicts(found: Diagnosis, subject: str = "The series") -> list[Note]:
    if found.white_noise is None:
        why = "too short" if found.values < FEWEST_VALUES else "constant or exactly regular"
        return [Note(f"{subject} is {why}, so the statistical tests are not applicable.")]
    if found.white_noise:
        text = f"looks like white noise (Ljung-Box p = {found.ljung_box_p:.2g}): its past does not "
        text += "predict its next value" + (
            ", though the test is weak on so few values" * (found.values < 50)
        )
    elif found.stationary:
        text = "is not white noise, and is stationary: it keeps returning to one level"
    else:
        counts = {"ordinary": found.differences, "seasonal": found.seasonal_differences}
        needs = [f"{n} {kind} difference{'s' * (n > 1)}" for kind, n in counts.items() if n]
        text = f"is not white noise, and not stationary: it needs {' and '.join(needs)}"
    season = f" It has a season of {found.season} steps." if found.seasonal else ""
    return [Note(f"{subject} {text}.{season}")]


def summary(diagnoses: Sequence[Diagnosis]) -> list[Note]:
    """The verdicts of one series, or their counts over many."""
    if len(diagnoses) == 1:
        return verdicts(diagnoses[0])
    counts = {
        "white noise": sum(d.white_noise is True for d in diagnoses),
        "stationary with a pattern": sum(
            d.white_noise is False and d.stationary is True for d in diagnoses
        ),
        "in need of differencing": sum(
            d.white_noise is False and not d.stationary for d in diagnoses
        ),
        "not tested": sum(d.white_noise is None for d in diagnoses),
    }
    parts = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)
    seasonal = sum(bool(d.seasonal) for d in diagnoses)
    seasons = f" {seasonal:,} have a season." if seasonal else ""
    return [Note(f"Of {len(diagnoses):,} series: {parts}.{seasons}")]


def diagnose_target(times: Array, values: Floats) -> tuple[pd.DataFrame, list[Note]]:
    """The tests of a table's target in time order. Rows that share a time count as their mean."""
    means = pd.Series(np.asarray(values, float)).groupby(np.asarray(times)).mean().dropna()
    stamps, period = means.index.to_numpy(), 1
    if stamps.dtype.kind == "M" and len(stamps) > 1:
        calendar = infer_calendar(stamps, np.zeros(len(stamps), int))
        positions = calendar.positions(calendar.ticks(stamps))
        # Only on a nearly full grid does a lag of one season mean anything.
        if np.ptp(positions) < 1.25 * len(positions):
            means = means.groupby(positions).mean()
            means = means.reindex(range(positions[0], positions[-1] + 1)).ffill()
            period = calendar.seasons[0]
    found = diagnose(means.to_numpy(), period)
    return table([found], period), verdicts(found, "Over time, the target")


def _diagnose(values: Floats, period: int) -> Diagnosis:
    from statsmodels.tsa.stattools import acf, adfuller

    count, box = len(values), ljung_box(values, period)
    index, strength = seasonal_index(values, period)
    seasonal = bool(index.any()) and not box.white
    by_season = seasonal and strength > STRONG_SEASON and count >= 2 * period
    adjusted: Floats = values - np.resize(index, count) * seasonal
    rest = adjusted = adjusted if testable(adjusted + 1) else values
    unit_root = adfuller(adjusted, _lags(count), autolag=None, result_object=True)
    level = _kpss(adjusted)
    differences = 0
    while differences < 2 and not box.white and _wanders(rest, first=not differences):
        rest, differences = np.diff(rest), differences + 1
    correlations = acf(values, nlags=min(max(2, period), count - 1), fft=count > 500)
    arch_p = _arch_p(rest[period:] - rest[:-period] if by_season else rest)
    return Diagnosis(
        white_noise=box.white,
        stationary=not differences and not by_season,
        differences=differences,
        season=period,
        seasonal=seasonal,
        seasonal_differences=int(by_season),
        clustered_variance=None if math.isnan(arch_p) else arch_p < LEVEL / 5,
        values=count,
        ljung_box=box.statistic,
        ljung_box_p=box.p,
        seasonal_ljung_box_p=box.seasonal_p,
        adf=float(unit_root.statistic),
        adf_p=float(unit_root.pvalue),
        kpss=level[0],
        kpss_p=level[1],
        seasonal_strength=strength,
        acf_1=float(correlations[1]),
        acf_season=float(correlations[period]) if 1 < period < count else math.nan,
        pacf_2=float((correlations[2] - correlations[1] ** 2) / (1 - correlations[1] ** 2)),
        arch_p=arch_p,
    )


def _lags(count: int) -> int:
    return int((count - 1) ** (1 / 3))


def _kpss(values: Floats) -> tuple[float, float]:
    from statsmodels.tsa.stattools import kpss

    found = kpss(values, nlags=int(4 * (len(values) / 100) ** 0.25), result_object=True)
    return float(found.statistic), float(found.pvalue)


def _wanders(values: Floats, *, first: bool) -> bool:
    """Whether another difference is needed.

    KPSS alone cries wolf on a persistent series, and ADF alone cannot reject on a short one. So
    both must lean that way, or ADF must find no pull to a level in a series long enough to show it.
    """
    from statsmodels.tsa.stattools import adfuller

    if len(values) < 8 or values.std() < 1e-9:
        return False
    unit_root = adfuller(values, _lags(len(values)) - 1, autolag=None, result_object=True).pvalue
    if _kpss(values)[1] < LEVEL:
        return bool(not unit_root < (LEVEL / 5 if first else LEVEL))
    return bool(first and len(values) >= 50 and unit_root > 2 * LEVEL)


def _arch_p(values: Floats) -> float:
    """Engle's test, on what an autoregression leaves."""
    from statsmodels.stats.diagnostic import het_arch
    from statsmodels.tsa.tsatools import lagmat

    if len(values) < 30 or values.std() < 1e-9:
        return math.nan
    lags, current = lagmat(values - values.mean(), 3, trim="both", original="sep")
    left = current[:, 0] - lags @ np.linalg.lstsq(lags, current[:, 0])[0]
    if left.std() < 1e-9:
        return math.nan
    return float(het_arch(left / left.std(), nlags=5, result_object=True).lmpval)
