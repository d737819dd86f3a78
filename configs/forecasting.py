"""Generates forecasting.csv: the monthly sales of two items in three stores."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

STORES = {"harbour": 900, "market": 500, "station": 1400}
PEAK_MONTH = {"ice cream": 7, "soup": 1}
PLANNED = 6
"""The last months have a promotion plan, and no sales yet."""


def sales(months: int = 78) -> pd.DataFrame:
    random, frames = np.random.default_rng(0), []
    dates = pd.date_range("2019-01-01", periods=months, freq="MS")
    for store, item in product(STORES, PEAK_MONTH):
        promotion = (random.random(months) < 0.2).astype(int)
        trend = np.cumsum(random.normal(0.004, 0.01, months))
        season = 0.35 * np.cos(2 * np.pi * (dates.month - PEAK_MONTH[item]) / 12)
        logs = random.normal(trend + season + 0.25 * promotion, 0.05)
        units = pd.Series(STORES[store] * np.exp(logs)).round().astype("Int64")
        units.iloc[-PLANNED:] = None
        columns = {"month": dates, "promotion": promotion, "units": units}
        frames.append(pd.DataFrame({"store": store, "item": item, **columns}))
    return pd.concat(frames)


if __name__ == "__main__":
    sales().to_csv(Path(__file__).with_suffix(".csv"), index=False)
