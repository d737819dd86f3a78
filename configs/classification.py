"""Generates classification.csv: subscribers, and whether each left."""

from pathlib import Path

import numpy as np
import pandas as pd


def subscribers(rows: int = 800) -> pd.DataFrame:
    random = np.random.default_rng(0)
    months, calls = random.integers(1, 73, rows), random.poisson(1.5, rows)
    contract = random.choice(["monthly", "yearly", "two-year"], rows, p=[0.5, 0.3, 0.2])
    fee, age = random.uniform(20, 110, rows).round(2), random.integers(18, 85, rows)
    risk = 2.2 * (contract == "monthly") * (fee > 55) + 0.7 * calls + 3 * np.exp(-months / 10) - 3.8
    return pd.DataFrame(
        {
            "customer": [f"C{number:04}" for number in random.permutation(rows)],
            "age": pd.Series(age, dtype="Int64").mask(random.random(rows) < 0.06),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "contract": contract,
            "months": months,
            "fee": fee,
            "calls": calls,
            "churned": np.where(risk + random.logistic(0, 0.7, rows) > 0, "yes", "no"),
        }
    )


if __name__ == "__main__":
    subscribers().to_csv(Path(__file__).with_suffix(".csv"), index=False)
