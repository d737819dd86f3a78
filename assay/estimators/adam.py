"""Adam with decoupled weight decay (Loshchilov and Hutter, 2019)."""

import numpy as np

from assay.arrays import Floats


class Adam:
    """It changes `params` in place."""

    def __init__(self, params: Floats, momentum: float = 0.9, memory: float = 0.98) -> None:
        self._params, self._momentum, self._memory, self._steps = params, momentum, memory, 0
        self._mean, self._square = np.zeros_like(params), np.zeros_like(params)

    def step(self, gradient: Floats, rate: float, decay: Floats | float = 0.0) -> None:
        """It overwrites `gradient`."""
        self._steps += 1
        # The tiny terms keep dead units' moments out of the subnormal range, which is very slow.
        gradient += 1e-18
        self._mean *= self._momentum
        self._mean += gradient
        self._square *= self._memory
        self._square += np.square(gradient, out=gradient)
        self._square += 1e-16
        change = np.divide(self._mean, np.sqrt(self._square, out=gradient), out=gradient)
        change *= self._terms(self._memory) ** 0.5 / self._terms(self._momentum)
        change += decay * self._params
        change *= rate
        self._params -= change

    def _terms(self, kept: float) -> float:
        """The moments are plain sums, of terms whose weights add up to this."""
        return (1 - kept**self._steps) / (1 - kept)
