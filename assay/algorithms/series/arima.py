"""The Box-Jenkins family."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import LATE, Choice, Params, Space, Start, Whole
from assay.algorithms.series.base import (
    Adjusting,
    Forecast,
    History,
    Shape,
    Trusted,
    accumulated,
    unlogged,
)
from assay.arrays import Floats

CRITERIA = Choice(("aic", "bic"))
LONGEST_SEASON = 24
MOST_VALUES = 500


def autoregression(values: Floats, horizon: int, most: int, criterion: str) -> Forecast:
    """The best order up to `most`. Burg's estimates are always stationary."""
    from scipy.signal import lfilter, lfiltic
    from statsmodels.tsa.stattools import levinson_durbin_pacf, pacf_burg

    count, centre = len(values), values.mean()
    partial, variances = pacf_burg(values, max(1, min(most, count // 4)))
    penalty = np.log(count) if criterion == "bic" else 2
    scores = count * np.log(np.maximum(variances, 1e-300)) + penalty * np.arange(len(variances))
    order = max(1, int(np.nanargmin(scores)))
    slopes = levinson_durbin_pacf(partial[: order + 1])[0]
    lags, swings = np.append(1, -slopes), values - centre
    ahead = lfilter([1], lags, np.zeros(horizon), zi=lfiltic([1], lags, swings[::-1]))[0]
    responses = lfilter([1], lags, np.eye(1, horizon + 1)[0])[1:]
    fitted = (values - lfilter(lags, [1], swings))[order:]
    form = f"AR({order}): {', '.join(f'{slope:.2f}' for slope in slopes)}"
    return Forecast(centre + ahead, fitted, accumulated(responses), form)


def airline(values: Floats, period: int, known: Floats | None = None) -> Any:
    """ARIMA(0,1,1)(0,1,1), by maximum likelihood."""
    from statsforecast.arima import Arima

    def fitted(series: Floats, differences: int, xreg: Floats | None, **options: Any) -> Any:
        order = (0, differences, 1)
        seasonal = {"order": order, "period": period}
        return Arima(series, order, seasonal, xreg, include_mean=False, method="CSS-ML", **options)

    def differenced(series: Floats) -> Floats:
        return np.diff(series[period:] - series[:-period], axis=0)

    # On levels, the diffuse start makes the likelihood so rough that the optimiser never moves.
    found = fitted(differenced(values), 0, None if known is None else differenced(known))
    return fitted(values, 1, known, fixed=found["coef"])


def searched(values: Floats, criterion: str, **limits: Any) -> Any:
    """The orders by Hyndman and Khandakar's stepwise search, from ARMA(1,1)."""
    from statsforecast.arima import auto_arima_f

    # From (0,0) it climbs through ever longer autoregressions, and never meets a mixed model.
    simple = {"start_p": 1, "start_q": 1, "start_P": 0, "start_Q": 0, "max_P": 1, "max_Q": 1}
    ic = "aicc" if criterion == "aic" else criterion
    return auto_arima_f(values, ic=ic, **simple, **limits)


def projected(fit: Any, horizon: int, known: Floats | None = None) -> Forecast:
    from statsforecast.arima import arima_string, forecast_arima

    found = forecast_arima(fit, horizon, level=[80], xreg=known)
    mean = np.asarray(found["mean"])
    widths = found["upper"].to_numpy().ravel() - mean
    growth = widths / widths[0] if widths[0] > 0 else np.ones(horizon)
    *_, period, differences, seasonal_differences = fit["arma"]
    fitted = (fit["x"] - fit["residuals"])[differences + seasonal_differences * period :]
    terms = [f"{k} {v:.2f}" for k, v in fit["coef"].items() if k.lstrip("s")[:2] in ("ar", "ma")]
    return Forecast(mean, fitted, growth, ", ".join([arima_string(fit).strip(), *terms]))


@register
class Ar(Adjusting):
    """Autoregression: each value as a weighted sum of those before it."""

    name = "ar"
    library = "statsmodels"
    requires = ("statsmodels.tsa.stattools",)
    fewest = 8

    def space(self, shape: Shape) -> Space:
        return {"most": Whole(1, 30), "criterion": CRITERIA, "log": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {"most": 12, "criterion": "aic", "log": False}
        return [Trusted(6, first) if shape.stationary > 0.5 else Start(55, first)]

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        return autoregression(values, horizon, params["most"], params["criterion"])


@register
class Arma(Adjusting):
    """Autoregression with a moving average of past errors, for a stationary series."""

    name = "arma"
    requires = ("statsforecast.arima",)
    fewest = 10
    regressive: ClassVar[bool] = True

    def space(self, shape: Shape) -> Space:
        return {"most": Whole(1, 5), "criterion": CRITERIA, "log": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        first = {"most": 3, "criterion": "aic", "log": False}
        affordable = self.cost(shape, first) < shape.fits * shape.seconds_per_fit
        if shape.stationary > 0.5 and affordable:
            return [Trusted(5, first, 2.0) if self.regressive else Start(42, first)]
        return [Start(LATE, first)]

    def cost(self, shape: Shape, params: Params) -> float:
        return shape.seconds(90 if self.regressive else 40, 20)

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        most = {"max_p": params["most"] * self.regressive, "max_q": params["most"]}
        fit = searched(values[-MOST_VALUES:], params["criterion"], stationary=True, **most)
        return projected(fit, horizon)


@register
class Ma(Arma):
    """A moving average of past errors round a fixed mean."""

    name = "ma"
    regressive = False


@register
class Arima(Adjusting):
    """ARMA on differences, seasonal too; with known regressors, ARIMAX."""

    name = "arima"
    requires = ("statsforecast.arima",)
    fewest = 10

    def space(self, shape: Shape) -> Space:
        seasons = ("adjust", "airline", "search") if self._seasonal(shape) else ("adjust",)
        return {"season": Choice(seasons), "criterion": CRITERIA, "log": Choice((False, True))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        settings = [{"season": "adjust", "criterion": "aic", "log": False}]
        if self._seasonal(shape):
            settings.insert(0, {"season": "airline", "criterion": "aic", "log": True})
            settings.append({"season": "search", "log": True})
        allowed = shape.fits * shape.seconds_per_fit
        return [
            Trusted(14 + 4 * place if self.cost(shape, params) < allowed else LATE, params)
            for place, params in enumerate(settings)
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        size = (shape.period / 12) ** 2
        costs = {"adjust": (70, 8), "airline": (8, 12 * size), "search": (100, 40 + 150 * size)}
        return (2 if shape.regressors else 1) * shape.seconds(*costs[params["season"]])

    def forecast(self, history: History, params: Params) -> Forecast:
        values, horizon = history.values[-MOST_VALUES:], history.horizon
        seasonal = params["season"] != "adjust" and len(values) >= 2 * history.period + 4
        past, ahead = self._regressors(history, len(values))
        if not seasonal and (past is None or history.pattern.any()):
            return super().forecast(history, params)
        logged = params["log"] and history.multiplicative and past is None
        unit = 1.0 if logged else values.std()
        values = np.log(values) if logged else values / unit
        if seasonal and params["season"] == "airline":
            fit = airline(values, history.period, past)
        else:
            period = history.period if seasonal else 1
            fit = searched(values, params["criterion"], period=period, xreg=past, max_p=3, max_q=3)
        found = projected(fit, horizon, ahead)
        found = replace(found, mean=found.mean * unit, fitted=found.fitted * unit)
        return unlogged(found) if logged else found

    def extend(self, values: Floats, horizon: int, params: Params) -> Forecast:
        fit = searched(values[-MOST_VALUES:], params["criterion"], max_p=3, max_q=3)
        return projected(fit, horizon)

    def _regressors(self, history: History, count: int) -> tuple[Floats | None, Floats | None]:
        """Their joint effect is the one regressor: a column each would take many times as long."""
        effects = history.effects[-count - history.horizon :, None]
        if not np.ptp(effects[:count]):
            return None, None
        return effects[:count] / effects.std(), effects[count:] / effects.std()

    def _seasonal(self, shape: Shape) -> bool:
        return 1 < shape.period <= LONGEST_SEASON
