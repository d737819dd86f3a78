"""A multilayer perceptron for tables, in NumPy."""

import itertools
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from assay.arrays import SINGLE, Array, Floats
from assay.estimators.adam import Adam

FREQUENCIES = 12
EMBEDDING = 4
FEWEST_STEPS = 200
BLOCK = 1024


def batch_size(rows: int) -> int:
    return int(np.clip(rows // 20, 32, 256))


@dataclass
class Network:
    """SiLU layers trained by AdamW on a cosine schedule.

    Each `embedded` input also passes through learned cosines and a linear map of its own, which
    lets the network fit sharp effects of one number (Gorishniy et al., 2022).
    """

    classes: int
    embedded: Sequence[int] = ()
    width: int = 128
    depth: int = 2
    rate: float = 6e-3
    decay: float = 0.05
    dropout: float = 0.1
    frequency: float = 0.3
    epochs: int = 60
    seed: int = 0
    _flat: Floats = field(init=False, repr=False)
    """Every weight, in one vector: the optimiser then takes a few array operations a step."""

    def fit(
        self,
        x: Floats,
        y: Array,
        weights: Floats | None = None,
        valid: tuple[Floats, Array, Floats | None] | None = None,
        rounds: int | None = None,
        deadline: float = np.inf,
    ) -> Self:
        """Keeps the epoch that is best on `valid`; without it, trains for `rounds` epochs.

        A `deadline` speeds the schedule up, so that the learning rate still runs down.
        """
        random = np.random.default_rng(self.seed)
        x, target = x.astype(SINGLE, copy=False), self._begin(x.shape[1], y, random)
        size = batch_size(len(x))
        batches = -(-len(x) // size)
        stretch = max(1, FEWEST_STEPS // (batches * self.epochs))
        optimiser, gradient = Adam(self._flat), np.zeros_like(self._flat)
        decay = self.decay * self._decayed()
        gradients, noise = self._views(gradient), self._noise(size, random)
        epochs = rounds or self.epochs
        started, lowest, best = time.monotonic(), np.inf, self._flat
        for epoch in range(epochs):
            orders = (np.array_split(random.permutation(len(x)), batches) for _ in range(stretch))
            total, steps = np.zeros_like(self._flat), 0
            for rows in itertools.chain.from_iterable(orders):
                planned = (epoch + (steps + 0.5) / batches / stretch) / epochs
                progress = max(
                    planned, (time.monotonic() - started) / max(deadline - started, 1e-3)
                )
                if progress >= 1:
                    break
                masks = [
                    noise[at : at + len(rows)] for at in random.integers(3 * size, size=self.depth)
                ]
                share = 1 / len(rows) if weights is None else weights[rows, None] / len(rows)
                self._backward(x[rows], target[rows], share, masks, gradients)
                schedule = min(progress / 0.1, (1 + np.cos(np.pi * progress)) / 2)
                optimiser.step(gradient, float(self.rate * schedule), decay)
                total += self._flat
                steps += 1
            # The mean weights of an epoch are less noisy than its last, and generalise better.
            mean = total / steps if steps else best
            loss = self._loss(mean, *valid) if valid else -epoch
            if loss < lowest or not epoch:
                lowest, best, self.rounds_ = loss, mean, epoch + 1
            if progress >= 1 or epoch - self.rounds_ > max(5, self.epochs // 2):
                break
        self._flat = best
        return self

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self._centre + self._spread * self._outputs(self._flat, x)[:, 0])

    def predict_proba(self, x: Floats) -> Floats:
        return np.asarray(softmax(self._outputs(self._flat, x), axis=1))

    def _begin(self, inputs: int, y: Array, random: np.random.Generator) -> Floats:
        """Draw the first weights, and return the target as the network sees it."""
        count = len(self.embedded)
        sizes = [inputs + EMBEDDING * count, *[self.width] * self.depth, self.classes or 1]
        parts = [
            random.normal(0, 2 * np.pi * self.frequency, (count, FREQUENCIES, 1)),
            random.uniform(-np.pi, np.pi, (count, FREQUENCIES, 1)),
            random.normal(0, 0.5 / FREQUENCIES**0.5, (count, EMBEDDING, FREQUENCIES)),
        ]
        for fan_in, fan_out in itertools.pairwise(sizes):
            parts += [random.normal(0, fan_in**-0.5, (fan_in, fan_out)), np.zeros(fan_out)]
        parts[-2] *= 0.1
        if self.classes:
            parts[-1] = np.log((np.bincount(y, minlength=self.classes) + 1) / len(y))
        self._shapes = [part.shape for part in parts]
        self._flat = np.concatenate([part.ravel() for part in parts]).astype(SINGLE)
        if self.classes:
            return np.eye(self.classes, dtype=SINGLE)[y]
        self._centre, self._spread = float(y.mean()), float(y.std()) or 1.0
        return np.asarray((y[:, None] - self._centre) / self._spread, SINGLE)

    def _views(self, flat: Floats) -> list[Floats]:
        views, at = [], 0
        for shape in self._shapes:
            size = math.prod(shape)
            views.append(flat[at : at + size].reshape(shape))
            at += size
        return views

    def _decayed(self) -> Floats:
        decayed = np.zeros_like(self._flat)
        for view in self._views(decayed)[2:]:
            view[...] = view.ndim > 1
        return decayed

    def _noise(self, size: int, random: np.random.Generator) -> Floats:
        """Dropout masks are windows on one table, since drawing them costs more than using them."""
        kept = random.random((4 * size, self.width)) >= self.dropout
        return np.asarray(kept / (1 - self.dropout), SINGLE)

    def _embed(self, x: Floats, params: list[Floats]) -> tuple[Floats, Floats, Floats, Floats]:
        numbers = np.ascontiguousarray(x[:, self.embedded].T)[:, None, :]
        angles = params[0] * numbers
        angles += params[1]
        waves = np.cos(angles)
        codes = (params[2] @ waves).reshape(-1, len(x))
        return np.concatenate([codes.T, x], axis=1), numbers, angles, waves

    def _outputs(self, flat: Floats, x: Floats) -> Floats:
        params, blocks = self._views(flat), []
        for at in range(0, len(x), BLOCK):
            hidden = self._embed(x[at : at + BLOCK].astype(SINGLE, copy=False), params)[0]
            for weight, bias in zip(params[3:-2:2], params[4:-2:2], strict=True):
                hidden = hidden @ weight + bias
                hidden *= _sigmoid(hidden)
            blocks.append(hidden @ params[-2] + params[-1])
        return np.concatenate(blocks, dtype=float)

    def _backward(
        self,
        x: Floats,
        target: Floats,
        share: Floats | float,
        masks: list[Floats],
        out: list[Floats],
    ) -> None:
        params = self._views(self._flat)
        hidden, numbers, angles, waves = self._embed(x, params)
        layers, slopes = [hidden], []
        for weight, bias, mask in zip(params[3:-2:2], params[4:-2:2], masks, strict=True):
            hidden = hidden @ weight
            hidden += bias
            gate = _sigmoid(hidden)
            hidden *= gate
            slope = 1 - gate
            slope *= hidden
            slope += gate
            slope *= mask
            slopes.append(slope)
            hidden *= mask
            layers.append(hidden)
        output = hidden @ params[-2] + params[-1]
        error = ((softmax(output, axis=1) if self.classes else output) - target) * share
        # BLAS sums several times as fast as NumPy does.
        error, ones = error.astype(SINGLE, copy=False), np.ones(len(x), SINGLE)
        for layer in range(self.depth, -1, -1):
            np.matmul(layers[layer].T, error, out=out[3 + 2 * layer])
            np.matmul(ones, error, out=out[4 + 2 * layer])
            if layer:
                error = error @ params[3 + 2 * layer].T
                error *= slopes[layer - 1]
        if count := len(self.embedded):
            error = (params[3][: EMBEDDING * count] @ error.T).reshape(count, EMBEDDING, -1)
            out[2][...] = error @ waves.transpose(0, 2, 1)
            error = -params[2].transpose(0, 2, 1) @ error
            error *= np.sin(angles, out=angles)
            out[0][...] = error @ numbers.transpose(0, 2, 1)
            out[1][..., 0] = error @ ones

    def _loss(self, flat: Floats, x: Floats, y: Array, weights: Floats | None) -> float:
        outputs = self._outputs(flat, x)
        if self.classes:
            losses = -log_softmax(outputs, axis=1)[np.arange(len(y)), y]
        else:
            losses = (self._centre + self._spread * outputs[:, 0] - y) ** 2
        return float(np.average(losses, weights=weights))


def _sigmoid(values: Floats) -> Floats:
    """Through tanh, which NumPy vectorises and which cannot overflow."""
    gate = 0.5 * values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= 0.5
    return gate
