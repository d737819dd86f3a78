"""What a worker does for a table: prepare a fold, fit a learner, predict the rows left out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
import numpy as np

from assay.algorithms.base import Params
from assay.algorithms.tables.base import Learner, Rows, Training, at_most
from assay.arrays import Floats, Ints
from assay.config import Config
from assay.data.cells import Cells, Layout
from assay.data.encoding import Encoder
from assay.exhibits import Exhibit
from assay.problems.tables.calibration import Calibration
from assay.problems.tables.member import Member
from assay.problems.tables.outlier_filter import ordinary_rows
from assay.problems.tables.splitting import Fold
from assay.problems.tables.target import Observed, Target
from assay.search.trials import UnitResult

CACHE_BYTES = 250e6
MEMBER_FIRMNESS = 0.3
LEAST_ROUNDS = 0.6
FITTING_SHARE = 0.85
"""Of a unit's time; the rest is for predicting."""


@dataclass(frozen=True, eq=False)
class FoldResult:
    predicted: Floats
    lessons: "Lessons"


@dataclass(frozen=True)
class Lessons:
    """What validation rows taught a fit, for the final fit that has none."""

    rounds: int | None = None
    calibration: Calibration | None = None
    scale: float | None = None

    @classmethod
    def mean(cls, lessons: Sequence["Lessons"], growth: float) -> "Lessons":
        """`growth` is the final fit's rows over a fold's: more rows bear more rounds."""
        rounds = [each.rounds for each in lessons if each.rounds]
        fits = [
            (each.calibration.slope, each.calibration.shift) for each in lessons if each.calibration
        ]
        scales = [each.scale for each in lessons if each.scale]
        return cls(
            round(float(np.mean(rounds)) * growth**0.5) if rounds else None,
            Calibration(*np.median(fits, axis=0).tolist()) if fits else None,
            float(np.mean(scales)) if scales else None,
        )


@dataclass(frozen=True, eq=False)
class _View:
    """A fold's rows under one way of preparing them."""

    key: tuple[Any, ...]
    encoder: Encoder
    rows: Ints
    train: Floats
    valid: Floats


@dataclass(eq=False)
class TableWork:
    config: Config
    layout: Layout
    cells: Cells
    target: Target
    truth: Observed
    folds: Sequence[Fold]
    """The last has every row that the final fit learns from."""
    peeks: bool
    """Whether a fit may use its validation rows to stop early and to calibrate."""
    _views: dict[tuple[Any, ...], _View] = field(default_factory=dict)

    def run(
        self, algorithm: Learner, params: Params, unit: int, seconds: float | None
    ) -> UnitResult:
        deadline = time.monotonic() + FITTING_SHARE * (seconds or np.inf)
        view, truth = self._view(algorithm, params, unit), self.truth[self.folds[unit].valid]
        member, data = self._fit(algorithm, params, view, truth if self.peeks else None, deadline)
        outputs = member.outputs(view.valid)
        if data.valid is not None:
            known = slice(None) if member.seen is None else np.isin(truth.y, member.seen)
            member = _with_corrections(member, outputs[known], data.valid)
        predicted = member.corrected(outputs)
        if not np.isfinite(predicted).all():
            raise ValueError("some of its predictions are not finite")
        lessons = Lessons(
            getattr(member.estimator, "rounds_", None), member.calibration, member.scale
        )
        score = self.target.search_score(truth, predicted)
        compact = predicted.astype(np.float32) if self.target.labels else predicted
        return UnitResult(score, FoldResult(compact, lessons), member)

    def refit(
        self,
        algorithm: Learner,
        params: Params,
        lessons: Lessons,
        repeat: int,
        alone: bool,
        seconds: float,
    ) -> tuple[bytes, Sequence[Exhibit]]:
        """The pickled final member and, if it ships `alone`, its readable form."""
        deadline = time.monotonic() + FITTING_SHARE * seconds
        view = self._view(algorithm, params, len(self.folds) - 1)
        member, data = self._fit(algorithm, params, view, None, deadline, lessons.rounds, repeat)
        done = getattr(member.estimator, "rounds_", np.inf)
        if time.monotonic() > deadline and done < LEAST_ROUNDS * (lessons.rounds or 0):
            raise TimeoutError("it was cut short, and would be worse than its fold models")
        member = replace(member, calibration=lessons.calibration, scale=lessons.scale or 1)
        data = replace(data, log_shift=member.log_shift or 0.0, log_scale=member.scale)
        readable = algorithm.readable(member.estimator, data) if alone else []
        return cloudpickle.dumps(member), readable

    def _fit(
        self,
        algorithm: Learner,
        params: Params,
        view: _View,
        valid: Observed | None,
        deadline: float,
        rounds: int | None = None,
        repeat: int = 0,
    ) -> tuple[Member, Training]:
        member, train = Member(view.encoder, view.key, None), self.truth[view.rows]
        x_valid, labels = view.valid, []
        if self.target.labels:
            seen = np.unique(train.y)
            labels = [self.target.labels[k] for k in seen]
            member = replace(member, classes=len(self.target.labels), seen=seen)
            member = replace(member, calibration=Calibration() if algorithm.calibrated else None)
            if valid is not None:
                known = np.isin(valid.y, seen)
                x_valid, valid = x_valid[known], valid[known] if known.any() else None
        elif params.get("target") == "log":
            shift = 0.0 if train.y.min() > 0 else float(train.y.mean()) / 10
            ceiling = float(np.log(2 * train.y.max() + shift))
            member = replace(member, log_shift=shift, log_ceiling=ceiling)
        own = self._rows(member, view.train, train)
        data = Training(
            own.x,
            own.y,
            own.weights,
            features=view.encoder.features,
            labels=labels,
            valid=None if valid is None else self._rows(member, x_valid, valid),
            rounds=rounds,
            deadline=deadline,
            seed=(self.config.seed + 1000 * view.key[0] + repeat) % 2**31,
            config=self.config,
            logged=member.log_shift is not None,
        )
        if len(labels) == 1:
            return member, replace(data, valid=None)
        estimator = algorithm.fit(params, at_most(data, algorithm.most_rows))
        return replace(member, estimator=estimator), data

    def _rows(self, member: Member, x: Floats, truth: Observed) -> Rows:
        """Rows with the target as the estimator sees it."""
        y = truth.y
        if member.seen is not None:
            y = np.searchsorted(member.seen, y)
        elif member.log_shift is not None:
            y = np.log(np.maximum(y + member.log_shift, 1e-300))
        return Rows(x, y, truth.weights if self.config.weight else None)

    def _view(self, algorithm: Learner, params: Params, unit: int) -> _View:
        filtered = params.get("outlier_filter", self.config.outlier_filter is True)
        encoding = params.get("encoding", algorithm.encoding)
        imputation = params.get("imputation", "em" if self.config.imputation == "em" else "median")
        most = min(algorithm.most_numbers or np.inf, self.cells.numbers.shape[1])
        key = unit, encoding, imputation, most, filtered and not algorithm.baseline
        view = self._views.pop(key, None)
        if view is None:
            # Make room first: on a large table, two views at once would double the peak.
            while self._views and sum(v.train.nbytes for v in self._views.values()) > CACHE_BYTES:
                del self._views[next(iter(self._views))]
            rows = self.folds[unit].train
            encoder = Encoder(self.layout, encoding, imputation, algorithm.most_numbers)
            if key[-1]:
                rows = rows[
                    ordinary_rows(self.cells[rows], self.truth.y[rows], bool(self.target.labels))
                ]
            train = encoder.fit_transform(self.cells[rows], self.target.matrix(self.truth.y[rows]))
            valid = self.folds[unit].valid
            view = _View(
                key,
                encoder,
                rows,
                train,
                encoder.transform(self.cells[valid]) if len(valid) else train[:0],
            )
        self._views[key] = view
        return view


def _with_corrections(member: Member, outputs: Floats, valid: Rows) -> Member:
    weights = np.ones(len(valid.y)) if valid.weights is None else valid.weights
    if member.calibration:
        fitted = Calibration.fit(outputs, valid.y, weights, MEMBER_FIRMNESS)
        return replace(member, calibration=fitted)
    if member.log_shift is not None:
        predicted = member.corrected(outputs) + member.log_shift
        return replace(member, scale=float(weights @ np.exp(valid.y) / (weights @ predicted)))
    return member
