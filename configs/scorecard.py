"""Writes scorecard.csv: loan applicants, and whether each went on to default."""

from pathlib import Path

import numpy as np
import pandas as pd


def applicants(count: int = 1000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    age, income = random.integers(19, 75, count), random.lognormal(10.5, 0.5, count).round(-2)
    debt, late = random.beta(2, 5, count).round(2), random.poisson(0.6, count)
    home = random.choice(["own", "mortgage", "rent", "parents"], count, p=[0.2, 0.35, 0.35, 0.1])
    no_file = random.random(count) < 0.1
    risk = -1.8 - 0.035 * (age - 45) - 1.2 * (np.log(income) - 10.5) + 5 * (debt - 0.3)
    risk += np.where(no_file, 1.0, 0.7 * late) + np.where(np.isin(home, ["own", "mortgage"]), -1, 0)
    return pd.DataFrame(
        {
            "age": age,
            "income": pd.Series(income).astype("Int64").mask(random.random(count) < 0.05),
            "debt_ratio": debt,
            "late_payments": np.where(no_file, -999, late),
            "home": home,
            "outcome": np.where(random.logistic(size=count) < risk, "default", "repaid"),
        }
    )


if __name__ == "__main__":
    applicants().to_csv(Path(__file__).with_suffix(".csv"), index=False)
