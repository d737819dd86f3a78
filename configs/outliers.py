"""Writes outliers.csv: delivery invoices, a few of which are wrong in different ways."""

from pathlib import Path

import numpy as np
import pandas as pd


def invoices(rows: int = 600) -> pd.DataFrame:
    random = np.random.default_rng(0)
    kilos, distance = random.gamma(9, 2, rows), random.uniform(20, 400, rows)
    express = random.random(rows) < 0.3
    frame = pd.DataFrame(
        {
            "invoice": [f"F{number:04}" for number in range(1, rows + 1)],
            "kilos": kilos,
            "distance": distance,
            "hours": distance / np.where(express, 70, 50) + random.normal(1, 0.2, rows),
            "price": 1.5 * kilos + 0.2 * distance + 20 * express + random.normal(5, 2, rows),
            "service": np.where(express, "express", "standard"),
            "currency": random.choice(["EUR", "GBP"], rows, p=[0.8, 0.2]),
            "audit": "right",
        }
    )
    slipped, slow, foreign = np.split(random.choice(rows, 10, replace=False), [4, 8])
    frame.loc[slipped, "price"] *= 10
    frame.loc[slow, "hours"] += 5
    frame.loc[foreign, "currency"] = ["XAU", "EUT"]
    frame.loc[[*slipped, *slow, *foreign], "audit"] = "wrong"
    return frame.round({"kilos": 1, "distance": 0, "hours": 1, "price": 2})


if __name__ == "__main__":
    invoices().to_csv(Path(__file__).with_suffix(".csv"), index=False)
