"""The data on its first two principal components, with density contours."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from assay.arrays import Floats
from assay.data.dataset import Dataset
from assay.exhibits import Bars, Contours, Figure, Layer, Points
from assay.report.profiles import sampled
from assay.report.scales import floats
from assay.report.words import clipped, listed

MOST_ROWS, MOST_COLUMNS = 1500, 200
FEWEST_ROWS = 10
MOST_GROUPS = 8
MOST_COMPONENTS = 10
GRID = 60
FARTHEST = 6
"""In standard deviations. One wild cell would otherwise be the whole picture."""


def component_figures(dataset: Dataset, inputs: Sequence[str], target: str | None) -> list[Figure]:
    """Nothing, unless at least two of the model's numeric inputs vary."""
    used = set(inputs) - {target}
    numeric = [c.name for c in dataset.columns if c.role == "number" and c.name in used]
    names = numeric[:MOST_COLUMNS]
    if len(names) < 2 or len(dataset.frame) < FEWEST_ROWS:
        return []
    labelled = [target] if target and target in dataset.frame else []
    frame = sampled(dataset.frame, names + labelled, MOST_ROWS)
    x, names = _standardised(frame[names])
    if len(names) < 2:
        return []
    # Importing scikit-learn's PCA would take longer than the whole report does.
    variances, axes = np.linalg.eigh(x.T @ x)
    shares, axes = variances[::-1].clip(0) / variances.sum(), axes[:, ::-1][:, :2]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    across, up = (x @ axes).round(9).T
    leading = [
        listed([clipped(names[at], 30) for at in np.argsort(-w)[:3] if w[at] >= w.max() / 2])
        for w in np.abs(axes.T)
    ]
    rows = "Each dot is a row" if len(frame) == len(dataset.frame) else "Dots are a sample of rows"
    view = Figure(
        "The data at a glance",
        f"first component ({shares[0]:.0%} of the variation)",
        f"second component ({shares[1]:.0%})",
        [*_dots(across, up, frame[target] if labelled else None), *_density(across, up)],
        f"{rows}, placed by the principal components of {len(names)} standardised numeric "
        f"columns; lines ring the dense regions. Across is mostly {leading[0]}; up is mostly "
        f"{leading[1]}.",
    )
    count = min(MOST_COMPONENTS, len(shares))
    bars = Bars([f"component {at + 1}" for at in range(count)], (100 * shares[:count]).round(1))
    caption = "The more the first two hold, the more faithful the view of the data is."
    return [view, Figure("Variation by component", "percent of the variation", "", [bars], caption)]


def _standardised(frame: pd.DataFrame) -> tuple[Floats, list[str]]:
    """The columns that vary, with gaps at the mean."""
    values = pd.DataFrame(floats(frame.to_numpy(float)), columns=frame.columns)
    values = values.loc[:, values.max() > values.min()]
    values = values / values.abs().max()
    scores = ((values - values.mean()) / values.std()).clip(-FARTHEST, FARTHEST).fillna(0.0)
    return (scores - scores.mean()).to_numpy(), list(values)


def _dots(x: Floats, y: Floats, target: pd.Series | None) -> list[Layer]:
    if target is not None and target.nunique() <= MOST_GROUPS:
        counts = target.value_counts(dropna=False)
        return [
            Points(x[rows], y[rows], f"{target.name}: {_label(value)}")
            for value in counts.index[counts > 0]
            for rows in [np.asarray(target.isna() if pd.isna(value) else target == value)]
        ]
    if target is not None and target.dtype.kind == "f":
        return [Points(x, y, str(target.name), target.to_numpy())]
    return [Points(x, y)]


def _label(value: object) -> str:
    return "missing" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)


def _density(x: Floats, y: Floats) -> list[Layer]:
    """A Gaussian kernel estimate with Scott's bandwidth, which splits on uncorrelated axes."""
    grids, kernels = [], []
    for values in (x, y):
        if not (width := values.std() * len(values) ** (-1 / 6)):
            return []
        grids.append(np.linspace(values.min() - 2 * width, values.max() + 2 * width, GRID))
        kernels.append(np.exp(-0.5 * ((grids[-1][:, None] - values) / width) ** 2))
    return [Contours(grids[0], grids[1], kernels[1] @ kernels[0].T)]
