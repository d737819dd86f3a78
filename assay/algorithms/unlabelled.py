"""What the algorithms of clustering, outliers and density know of the data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    rows: int
    """In the sample that models are fitted on."""
    width: int
    """Of the matrix that they see."""
    numbers: int
    categories: int
    all_rows: int
    """In the table. The winner has to score each of them."""

    def stored(self, most: int) -> int:
        """How many rows a model may keep to compare every row of the table with."""
        affordable = int(2e10 / self.all_rows / (10 + self.width))
        return min(self.rows, most, max(500, affordable))
