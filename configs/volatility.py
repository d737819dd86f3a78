"""Generates volatility.csv: the daily closing price of a share whose falls raise its variance."""

from pathlib import Path

import numpy as np
import pandas as pd


def prices(days: int = 1500) -> pd.DataFrame:
    variance, returns = 1.0, []
    for draw in np.random.default_rng(0).standard_t(8, days) * np.sqrt(6 / 8):
        shock = draw * np.sqrt(variance)
        variance = 0.03 + (0.04 + 0.14 * (shock < 0)) * shock**2 + 0.87 * variance
        returns.append(0.04 + shock)
    close = 100 * np.exp(np.cumsum(returns) / 100)
    dates = pd.bdate_range("2019-01-01", periods=days)
    return pd.DataFrame({"date": dates, "close": close.round(2)})


if __name__ == "__main__":
    prices().to_csv(Path(__file__).with_suffix(".csv"), index=False)
