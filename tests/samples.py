"""Small generated tables."""

import numpy as np
import pandas as pd


def customers(rows=400, seed=0):
    """Mixed inputs with gaps. The targets are `spend`, `churn` and `tier`."""
    random = np.random.default_rng(seed)
    age, visits = random.uniform(18, 80, rows).round(1), random.poisson(4, rows)
    city = random.choice(["Oslo", "Lima", "Pune"], rows)
    signal = (age - 49) / 12 + 1.2 * (city == "Lima") - 0.3 * (visits - 4)
    noisy = signal + random.normal(0, 0.6, rows)
    frame = pd.DataFrame({"age": age, "visits": visits, "city": city})
    frame["income"] = pd.Series(random.normal(50, 9, rows).round(2)).mask(random.random(rows) < 0.1)
    frame["spend"] = (100 + 12 * noisy).round(2)
    frame["churn"] = np.where(noisy > 1.2, "yes", "no")
    frame["tier"] = np.array(["low", "mid", "high"])[np.digitize(noisy, [-0.4, 1.2])]
    return frame


def table_for(target, rows=400, seed=0):
    """`customers` with one of its targets."""
    return customers(rows, seed)[["age", "visits", "city", "income", target]]
