"""Writes density.csv: readings from a pump that idles or runs under load."""

from pathlib import Path

import numpy as np
import pandas as pd


def readings(rows: int = 700) -> pd.DataFrame:
    random = np.random.default_rng(0)
    loaded = random.random(rows) < 0.65
    speed = np.where(loaded, random.normal(1450, 170, rows), random.normal(700, 60, rows))
    wear = random.gamma(6, 0.2, rows)
    return pd.DataFrame(
        {
            "speed": speed.round(),
            "pressure": (2 * (speed / 1000) ** 2 + random.normal(0, 0.2, rows)).round(2),
            "temperature": (30 + speed / 60 + 6 * wear + random.normal(0, 1.5, rows)).round(1),
            "vibration": (wear + speed / 4000 + random.normal(0, 0.12, rows)).round(2),
            "valve": np.where(loaded ^ (random.random(rows) < 0.05), "open", "shut"),
        }
    )


if __name__ == "__main__":
    readings().to_csv(Path(__file__).with_suffix(".csv"), index=False)
