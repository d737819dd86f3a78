"""Settings of association rules."""

from typing import Literal, TypeAlias

from pydantic import Field

from assay.config.base import Label, Names, Settings

BasketLayout: TypeAlias = Literal["lists", "long", "wide", "one_hot", "table"]


class RuleSettings(Settings):
    basket_layout: BasketLayout | None = None
    """How the file holds its baskets. By default it is inferred, and the run says how."""
    item: Label | None = None
    """In a table with a row for each item of a basket, the column of items. It goes with `id`."""
    min_support: float | None = Field(None, gt=0, le=1)
    """The least share of baskets that hold an itemset. By default, lowered until rules appear."""
    min_confidence: float | None = Field(None, ge=0, le=1)
    """The least confidence of a rule. By default 0.5, or less if that leaves too few rules."""
    max_items: int | None = Field(None, ge=2)
    """The most items in an itemset, and so on the two sides of a rule together."""
    consequent: Names = ()
    """Keep only rules that lead to one of these items, or to a value of one of these columns."""
    max_rules: int = Field(1_000_000, ge=1)
    """Thresholds that give more rules or itemsets than this are refused."""
    suggestions: int = Field(3, ge=1)
    """The most items that `assay predict` suggests for a basket."""
