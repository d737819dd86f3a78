"""Settings of classification and regression."""

from typing import Literal

from pydantic import Field

from assay.config.base import FilePath, Label, Names, Settings


class TableSettings(Settings):
    test: FilePath | None = None
    """A file to use as the holdout. No model learns from its rows."""
    holdout: float = Field(0.2, gt=0, le=0.5)
    """The share of rows held out."""
    weight: str | None = None
    """A column of sample weights, used in fitting and in the metrics."""
    label_delay: str | None = None
    """How long a label takes to mature, such as `30 days`; a number if `time` holds numbers."""
    outlier_filter: Literal["auto"] | bool = "auto"
    """Drop outliers from training rows. `auto` keeps the filter only if it helps validation."""
    imputation: Literal["auto", "median", "em"] = "auto"
    """How gaps in numbers are filled, for algorithms that need that. `auto` tries both."""


class Costs(Settings):
    false_positive: float = Field(gt=0)
    """The cost of calling a negative row positive."""
    false_negative: float = Field(gt=0)
    """The cost of missing a positive row."""

    @property
    def threshold(self) -> float:
        """The probability at which both decisions cost the same."""
        return self.false_positive / (self.false_positive + self.false_negative)


class ClassSettings(Settings):
    positive: Label | None = None
    """The class of interest, of two. By default the rarer one."""
    classes: Names = ()
    """The classes from lowest to highest, if they are ordered. Adds `weighted_kappa`."""
    threshold: float | None = Field(None, gt=0, lt=1)
    """The probability from which the positive class is predicted. By default it is tuned."""
    costs: Costs | None = None
    """`false_positive` and `false_negative`. They set the threshold, and add the metric `cost`."""
