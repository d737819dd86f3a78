"""Generated series."""

import numpy as np
import pandas as pd


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def seasonal(count=72, seed=0, period=12):
    steps = np.arange(count)
    return 200 + steps + 30 * np.sin(2 * np.pi * steps / period) + 2 * noise(count, seed)


def dated(values, freq="MS", start="2015-01-01", **columns):
    times = pd.date_range(start, periods=len(values), freq=freq)
    return pd.DataFrame({"t": times, "y": values, **columns})


def shops(count, length=48):
    return pd.concat([dated(seasonal(length, n), shop=f"s{n}") for n in range(count)])
