from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.series.base import Forecast, Forecaster, History, Shape, Trusted
from assay.arrays import Floats, Ints
from assay.estimators.windows import Described, describe, window_length

FEWEST_ROWS = 60
TRUSTED_VALUES = 700
MOST_ROWS = 100_000
MOST_CELLS = 3_000_000
STEPS_PER_ORIGIN = 4
FIRST_ORIGIN = 5
BATCH = 500


class Stack:
    """Series end to end, each after a window's length of NaN and before its horizon."""

    def __init__(self, histories: Sequence[History], log: bool) -> None:
        self.histories, self.period = histories, histories[0].period
        self.width = window_length(self.period)
        self.lengths = np.array([len(history.values) for history in histories])
        self._sizes = self.width + self.lengths + [history.horizon for history in histories]
        self.starts = np.cumsum(self._sizes) - self._sizes + self.width
        self.logged = np.array([log and history.multiplicative for history in histories])
        scaled = [
            np.log(h.net) if log and h.multiplicative else h.net / _unit(h) for h in histories
        ]
        self.values = self._joined([values[:, None] for values in scaled])[:, 0]

    def rows(self, series: Ints, origins: Ints, owners: Ints, steps: Ints, reach: int) -> Described:
        """`origins` count the values seen of each of `series`, and `owners` index both."""
        last = self.starts[series] + origins - 1
        windows = self.values[last[:, None] + np.arange(1 - self.width, 1)]
        found = describe(windows, self.period, owners, steps)
        first, now, then = self.histories[0], last[owners], last[owners] + steps
        attributes = np.array([history.attributes for history in self.histories])
        parts = [found.features, self.logged[series[owners], None], attributes[series[owners]]]
        if first.known.size:
            known = self._joined([history.known for history in self.histories])
            parts += [known[then], known[then] - known[now]]
        if first.lagged.size:
            lagged = self._joined([history.lagged for history in self.histories])
            earlier = np.maximum(then - reach, 0)
            parts += [lagged[now], lagged[now] - lagged[now - 1], lagged[earlier] - lagged[now]]
        if first.dates is not None:
            calendar = self._calendar()
            parts += [calendar[then], calendar[now, :1]]
        return Described(np.column_stack(parts).astype(np.float32), found.base, found.scale)

    def _calendar(self) -> Floats:
        dates = [history.dates for history in self.histories if history.dates is not None]
        stamps = pd.DatetimeIndex(np.concatenate(dates))
        parts = [stamps.month]
        if np.diff(dates[0][:2]) < np.timedelta64(25, "D"):
            parts += [stamps.dayofyear, stamps.day, stamps.dayofweek, stamps.hour]
        return self._joined(np.split(np.column_stack(parts), np.cumsum(list(map(len, dates)))[:-1]))

    def _joined(self, blocks: Sequence[Floats]) -> Floats:
        joined = np.full((self._sizes.sum(), blocks[0].shape[1]), np.nan)
        for start, block in zip(self.starts, blocks, strict=True):
            joined[start : start + len(block)] = block
        return joined


def _unit(history: History) -> float:
    return float(np.abs(history.net).mean()) or 1.0


@dataclass(frozen=True)
class Learned:
    booster: Any
    reach: int
    """The longest step that it learned."""
    refitted: int
    """How many of a series' latest values get a one-step forecast, for its residuals."""


@register
class LagBoosting(Forecaster):
    """One gradient-boosted model over all series, on their lags, calendar and regressors."""

    name = "lag_boosting"
    library = "LightGBM"
    requires = ("lightgbm",)
    interpretable = False
    pooled = True

    def declines(self, shape: Shape) -> str | None:
        if shape.series * (shape.length - FIRST_ORIGIN) < FEWEST_ROWS:
            return f"it needs {FEWEST_ROWS} values to learn from"
        return super().declines(shape)

    def space(self, shape: Shape) -> Space:
        return {
            "rounds": Whole(50, 600, log=True),
            "rate": Real(0.02, 0.2, log=True),
            "leaves": Whole(4, 128, log=True),
            "leaf": Whole(5, 200, log=True),
            "log": Choice((False, True)),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        values = shape.series * shape.length
        leaves = int(np.clip(np.sqrt(values) / 4, 6, 63))
        log = shape.period > 1
        first = {"rounds": 200, "rate": 0.08, "leaves": leaves, "leaf": 20 + leaves, "log": log}
        if values < TRUSTED_VALUES:
            return [Start(48, first)]
        # Before the slower local fits, whose refits on many series soon claim the time left.
        return [Trusted(10.5, first, 1.5), Trusted(15, {"log": not log}, 1.5)]

    def cost(self, shape: Shape, params: Params) -> float:
        rows = min(MOST_ROWS, shape.series * shape.length * min(shape.horizon, STEPS_PER_ORIGIN))
        return 0.05 + 1e-3 * shape.series + rows * (8e-6 + 8e-8 * int(params["rounds"]))

    def learn(self, histories: Sequence[History], params: Params, seed: int) -> Learned | None:
        import lightgbm

        stack, random = Stack(histories, params["log"]), np.random.default_rng(seed)
        reach = max(history.horizon for history in histories)
        counts = np.maximum(stack.lengths - FIRST_ORIGIN, 0)
        if counts.sum() < FEWEST_ROWS / 2:
            return None
        wanted = min(counts.sum(), MOST_ROWS // min(reach, 2), MOST_CELLS // stack.width)
        picks = np.sort(random.choice(counts.sum(), wanted, replace=False))
        series = np.searchsorted(np.cumsum(counts), picks, side="right")
        origins = stack.lengths[series] - (np.cumsum(counts)[series] - picks)
        each = int(np.clip(MOST_ROWS // wanted, 1, min(reach, STEPS_PER_ORIGIN)))
        owners = np.repeat(np.arange(wanted), each)
        steps = random.integers(reach, size=wanted)[:, None] + np.arange(each) * reach // each
        steps = steps.ravel() % reach + 1
        inside = origins[owners] + steps <= stack.lengths[series[owners]]
        owners, steps = owners[inside], steps[inside]
        rows = stack.rows(series, origins, owners, steps, reach)
        actual = stack.values[(stack.starts[series] + origins - 1)[owners] + steps]
        settings = {
            "objective": "huber",
            "alpha": 0.5,
            "learning_rate": params["rate"],
            "num_leaves": params["leaves"],
            "min_data_in_leaf": params["leaf"],
            "feature_fraction": 0.5,
            "max_bin": 63,
            "num_threads": 1,
            "force_col_wise": True,
            "seed": seed,
            "verbose": -1,
        }
        target = np.clip((actual - rows.base) / rows.scale, -20, 20)
        data = lightgbm.Dataset(rows.features, target)
        refitted = int(np.clip(20_000 // len(histories), 8, 200))
        return Learned(lightgbm.train(settings, data, params["rounds"]), reach, refitted)

    def forecasts(
        self, histories: Sequence[History], params: Params, learned: Learned | None
    ) -> list[Forecast | None]:
        usable = [h for h in histories if learned and len(h.values) >= self.fewest]
        found: dict[History, Forecast] = {}
        for at in range(0, len(usable), BATCH):
            assert learned
            batch = usable[at : at + BATCH]
            found.update(zip(batch, self._predict(batch, learned, params["log"]), strict=True))
        return [found.get(history) for history in histories]

    def _predict(self, histories: Sequence[History], learned: Learned, log: bool) -> list[Forecast]:
        stack = Stack(histories, log)
        back = np.minimum(stack.lengths - FIRST_ORIGIN, learned.refitted)
        series = np.repeat(np.arange(len(histories)), back + 1)
        origins = np.concatenate(
            [np.arange(n - b, n + 1) for n, b in zip(stack.lengths, back, strict=True)]
        )
        horizons = np.array([history.horizon for history in histories])
        counts = np.where(origins == stack.lengths[series], horizons[series], 1)
        owners = np.repeat(np.arange(len(origins)), counts)
        steps = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners] + 1
        rows = stack.rows(series, origins, owners, steps, learned.reach)
        paths = rows.base + rows.scale * learned.booster.predict(rows.features, num_threads=1)
        found = []
        for history, path in zip(
            histories, np.split(paths, np.cumsum(back + horizons)[:-1]), strict=True
        ):
            path = np.exp(path) if log and history.multiplicative else path * _unit(history)
            ahead = history.horizon
            growth = np.arange(1, ahead + 1) ** 0.35
            net = Forecast(path[-ahead:], path[:-ahead], growth, "boosted trees on lags")
            found.append(history.restored(net, seasons=False))
        return found
