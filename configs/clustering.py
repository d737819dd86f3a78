"""Writes clustering.csv: the customers of a shop, who come in four kinds."""

from pathlib import Path

import numpy as np
import pandas as pd

KINDS = pd.DataFrame(
    [
        ("student", 0.25, 22, 3, 18, "app"),
        ("family", 0.35, 41, 5, 95, "web"),
        ("commuter", 0.25, 36, 17, 14, "store"),
        ("retired", 0.15, 70, 9, 42, "store"),
    ],
    columns=["kind", "share", "age", "visits", "basket", "channel"],
)


def customers(rows: int = 500) -> pd.DataFrame:
    random = np.random.default_rng(0)
    kinds = KINDS.iloc[random.choice(len(KINDS), rows, p=KINDS["share"])].reset_index()
    basket = kinds["basket"] * random.lognormal(0, 0.15, rows)
    return pd.DataFrame(
        {
            "customer": [f"C{number:04}" for number in range(1, rows + 1)],
            "age": (kinds["age"] * random.normal(1, 0.08, rows)).round().astype(int),
            "visits_a_month": (kinds["visits"] + random.normal(0, 1.2, rows)).clip(0.5).round(1),
            "basket": basket.round(2).mask(random.random(rows) < 0.02),
            "channel": kinds["channel"],
            "region": random.choice(["north", "south", "east", "west"], rows),
            "kind": kinds["kind"],
        }
    )


if __name__ == "__main__":
    customers().to_csv(Path(__file__).with_suffix(".csv"), index=False)
