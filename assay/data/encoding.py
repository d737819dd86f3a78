"""From cells to a model's matrix. An encoder learns from the rows that it is fitted on alone."""

from dataclasses import replace
from typing import Literal, Protocol, TypeAlias

import numpy as np
from scipy.special import ndtri

from assay.arrays import Array, Floats
from assay.data.cells import FIRST_LEVEL, MISSING, Cells, Feature, Layout
from assay.data.engineering import Combinations, relevance
from assay.data.imputation import MOST_COLUMNS, GaussianImputer

Encoding: TypeAlias = Literal["native", "engineered", "plain", "scaled", "normal"]
"""
- `native`: numbers in the user's units with NaN kept; categories as codes, NaN if missing or rare.
- `engineered`: native, plus target means of categories and combinations of numbers.
- `plain`: gaps filled and marked, categories one-hot, numbers in the user's units (float64).
- `scaled`: plain, with numbers standardised and far values drawn in.
- `normal`: plain, with numbers mapped by rank to a normal distribution.
"""

MOST_ONE_HOT = 24
MOST_CODES = 250
MANY_LEVELS = 48
"""From here on, native categories get target means too."""
SMOOTHING = 10
MOST_TARGET_MEANS = 6
TEXT_TOPICS = 24
QUANTILES = 64
FARTHEST = 1e38
"""New values are drawn in to here, or one that overflows a model would stop a whole batch."""


class _Part(Protocol):
    features: list[Feature]

    def __call__(self, cells: Cells) -> Array: ...


class Encoder:
    """Call `fit_transform` once, then `transform`."""

    def __init__(
        self,
        layout: Layout,
        encoding: Encoding,
        imputation: str = "median",
        most_numbers: int | None = None,
    ) -> None:
        """Of more than `most_numbers` numeric inputs, it keeps the most telling ones."""
        self.layout, self.encoding, self.imputation = layout, encoding, imputation
        self._most_numbers = most_numbers
        self._parts: list[_Part] = []

    @property
    def features(self) -> list[Feature]:
        return [feature for part in self._parts for feature in part.features]

    def fit_transform(self, cells: Cells, target: Floats | None = None) -> Floats:
        """`target` is rows by outputs. Without one, categories get no target means."""
        layout, native = self.layout, self.encoding in ("native", "engineered")
        numbers = _Numbers(layout, cells, target, self._most_numbers)
        self._farthest = max(FARTHEST, numbers.largest)
        self._parts = [
            numbers if native else _Filled(numbers, cells, self.encoding, self.imputation)
        ]
        self._parts.append(_Levels(layout, cells, one_hot=not native))
        self._parts += [_Topics(layout, cells, at) for at in range(len(layout.texts))]
        if target is not None and self.encoding == "engineered":
            self._parts.append(Combinations(numbers.features, numbers.kept, cells, target))
        blocks = [part(cells) for part in self._parts]
        if target is not None:
            fewest = {"native": MANY_LEVELS, "engineered": 2}.get(self.encoding, MOST_ONE_HOT)
            means = _TargetMeans(layout, cells, target, fewest)
            self._parts.append(means)
            blocks.append(means.out_of_fold(cells, target))
        return self._join(blocks)

    def transform(self, cells: Cells) -> Floats:
        with np.errstate(over="ignore"):
            x = self._join([part(cells) for part in self._parts])
        return x.clip(-self._farthest, self._farthest, out=x)

    def _join(self, blocks: list[Array]) -> Floats:
        # Readable models show thresholds and coefficients, which float32 would blur.
        exact = self.encoding in ("plain", "native")
        shape = len(blocks[0]), sum(block.shape[1] for block in blocks)
        return np.concatenate(blocks, axis=1, out=np.empty(shape, float if exact else np.float32))


class _Numbers:
    """The numeric inputs that vary in the training rows."""

    def __init__(
        self, layout: Layout, cells: Cells, target: Floats | None, most: int | None
    ) -> None:
        numbers = cells.numbers
        gaps = np.isnan(numbers)
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        self.largest = float(np.nanmax(np.abs([low, high]), initial=0))
        self.kept = np.flatnonzero((high > low) | (gaps.any(axis=0) & ~gaps.all(axis=0)))
        if not len(self.kept) and not layout.categories:
            self.kept = np.arange(min(1, numbers.shape[1]))
        if most and target is not None and len(self.kept) > most:
            order = np.argsort(-relevance(numbers, target)[self.kept], kind="stable")
            self.kept = np.sort(self.kept[order[:most]])
        self.features = [Feature(*layout.numbers[at]) for at in self.kept]

    def __call__(self, cells: Cells) -> Array:
        whole = len(self.kept) == cells.numbers.shape[1]
        return cells.numbers if whole else cells.numbers[:, self.kept]


class _Filled:
    """Numbers with gaps filled and marked, then scaled as the encoding asks."""

    def __init__(
        self, numbers: _Numbers, cells: Cells, encoding: Encoding, imputation: str
    ) -> None:
        self._numbers, self._encoding = numbers, encoding
        values = numbers(cells)
        self._marked = np.flatnonzero(np.isnan(values).any(axis=0))
        sample = values[:: max(1, len(values) // 50_000)]
        self._median = np.nan_to_num(np.array([_median(column) for column in sample.T]))
        by_em = imputation == "em" and 1 < values.shape[1] <= MOST_COLUMNS
        self._imputer = GaussianImputer(sample) if by_em else None
        sample = self._fill(sample)
        self._mean, self._spread = sample.mean(axis=0), sample.std(axis=0)
        self._spread[self._spread == 0] = 1
        self._curves = [_normal_curve(column) for column in sample.T if encoding == "normal"]
        marks = [numbers.features[at] for at in self._marked]
        self.features = numbers.features + [
            replace(mark, name=f"{mark.name} is missing", kind="flag") for mark in marks
        ]

    def __call__(self, cells: Cells) -> Array:
        values = self._numbers(cells)
        gaps = np.isnan(values)
        values = self._fill(values)
        if self._encoding == "scaled":
            values = (values - self._mean) / self._spread
            values = 5 * np.tanh(values / 5)
        for at, (knots, scores) in enumerate(self._curves):
            values[:, at] = np.interp(values[:, at], knots, scores)
        return np.hstack([values, gaps[:, self._marked]])

    def _fill(self, values: Array) -> Array:
        if self._imputer:
            return self._imputer(values)
        return np.where(np.isnan(values), self._median, values)


def _median(values: Array) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else 0.0


def _normal_curve(values: Array) -> tuple[Array, Array]:
    """Knots from values to normal scores. Tied values share the mean of their scores."""
    shares = (np.arange(QUANTILES) + 0.5) / QUANTILES
    knots, tie = np.unique(np.quantile(values, shares), return_inverse=True)
    if len(knots) == 1:
        return np.unique([values.min(), values.max()]), np.arange(1.0 + (np.ptp(values) > 0))
    return knots, np.bincount(tie, ndtri(shares)) / np.bincount(tie)


class _Levels:
    """The commonest levels of each category, as one-hot flags or as codes."""

    def __init__(self, layout: Layout, cells: Cells, *, one_hot: bool) -> None:
        self._one_hot = one_hot
        self._places: list[Array] = []
        self.features: list[Feature] = []
        for column, codes in zip(layout.categories, cells.codes.T, strict=True):
            counts = np.bincount(codes, minlength=FIRST_LEVEL + len(column.levels))
            if not one_hot:
                counts[MISSING] = 0
            common = np.argsort(-counts, kind="stable")[: MOST_ONE_HOT if one_hot else MOST_CODES]
            common = common[counts[common] > (1 if len(column.levels) > MOST_ONE_HOT else 0)]
            if one_hot and len(common) == 2 and counts[common].sum() == len(codes):
                common = common[1:]
            place = np.full(len(counts), -1)
            place[common] = np.arange(len(common)) + (len(self.features) if one_hot else 0)
            self._places.append(place)
            names = [column.levels[c - FIRST_LEVEL] if c >= FIRST_LEVEL else None for c in common]
            if one_hot:
                tests = ["is missing" if name is None else f"= {name}" for name in names]
                self.features += [Feature(f"{column.name} {t}", column.name, "flag") for t in tests]
            else:
                levels = tuple(map(str, names)) or ("other",)
                self.features.append(Feature(column.name, column.name, "code", levels))

    def __call__(self, cells: Cells) -> Array:
        block = np.zeros((len(cells), len(self.features)), np.float32)
        for at, place in enumerate(self._places):
            found = place[cells.codes[:, at]]
            if self._one_hot:
                rows = np.flatnonzero(found >= 0)
                block[rows, found[rows]] = 1
            else:
                block[:, at] = np.where(found < 0, np.nan, found)
        return block


class _TargetMeans:
    """The smoothed mean of the standardised target for each level (Micci-Barreca, 2001)."""

    def __init__(self, layout: Layout, cells: Cells, target: Floats, fewest: int) -> None:
        sizes = [FIRST_LEVEL + len(column.levels) for column in layout.categories]
        self._sizes = {at: n for at, n in enumerate(sizes) if n - FIRST_LEVEL > fewest}
        target = self._standard(target) if self._sizes else target[:, :0]
        self._means = {at: _means(cells.codes[:, at], target, n) for at, n in self._sizes.items()}
        self._outputs = target.shape[1]
        names = [layout.categories[at].name for at in self._sizes]
        numbered = [f" {k + 1}" if self._outputs > 1 else "" for k in range(self._outputs)]
        self.features = [Feature(f"{n} (mean target{k})", n) for n in names for k in numbered]

    def __call__(self, cells: Cells) -> Array:
        blocks = [means[cells.codes[:, at]] for at, means in self._means.items()]
        return np.hstack([np.empty((len(cells), 0)), *blocks])

    def out_of_fold(self, cells: Cells, target: Floats) -> Array:
        """A training row's means come from other rows, or a model would read its target in them."""
        block = np.empty((len(cells), len(self._sizes), self._outputs))
        if self._sizes:
            target = self._standard(target)
            fold = np.random.default_rng(0).permutation(len(cells)) % 5
            for inside in (fold == k for k in range(5)):
                for place, (at, size) in enumerate(self._sizes.items()):
                    codes = cells.codes[:, at]
                    block[inside, place] = _means(codes[~inside], target[~inside], size)[
                        codes[inside]
                    ]
        return block.reshape(len(cells), len(self.features))

    @staticmethod
    def _standard(target: Floats) -> Floats:
        spread = target.std(axis=0)
        widest = np.sort(np.argsort(-spread, kind="stable")[:MOST_TARGET_MEANS])
        centred = target[:, widest] - target[:, widest].mean(axis=0)
        return np.asarray(centred / np.where(spread > 0, spread, 1)[widest])


def _means(codes: Array, target: Floats, size: int) -> Array:
    sums = np.column_stack([np.bincount(codes, output, size) for output in target.T])
    return np.asarray(sums / (np.bincount(codes, minlength=size) + SMOOTHING)[:, None])


class _Topics:
    """Free text as the leading singular vectors of its TF-IDF matrix."""

    def __init__(self, layout: Layout, cells: Cells, at: int) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.utils.extmath import randomized_svd

        self._at = at
        self._words = TfidfVectorizer(
            max_features=20_000, sublinear_tf=True, token_pattern=r"\w+|^$", dtype=np.float32
        )
        # The empty text is a word of its own, so there is always a vocabulary.
        counts = self._words.fit_transform(["", *cells.texts[:: 1 + len(cells) // 30_000, at]])
        axes = randomized_svd(counts, min(TEXT_TOPICS, *counts.shape), random_state=0)[2].T
        spread = (counts @ axes).std(axis=0)
        self._axes = axes / max(float(spread.mean()), 1e-6)
        name, words = layout.texts[at].name, self._words.get_feature_names_out()
        leading = [", ".join(words[np.argsort(-np.abs(axis))[:3]]) for axis in axes.T]
        self.features = [
            Feature(f"{name} (topic {k}: {w})", name) for k, w in enumerate(leading, 1)
        ]

    def __call__(self, cells: Cells) -> Array:
        return np.asarray(self._words.transform(cells.texts[:, self._at]) @ self._axes)
