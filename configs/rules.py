"""Writes rules.csv: a shop's orders, with a row for each product in an order."""

from pathlib import Path

import numpy as np
import pandas as pd

MEALS = (
    ("bread", "butter", "jam"),
    ("pasta", "tomatoes", "basil", "parmesan"),
    ("tortillas", "beans", "salsa"),
    ("cereal", "milk", "bananas"),
    ("beer", "crisps"),
)
OTHERS = ("apples", "eggs", "milk", "rice", "soap", "bread")


def orders(count: int = 600) -> pd.DataFrame:
    random, rows = np.random.default_rng(0), []
    for order in range(1001, 1001 + count):
        meals = random.choice(len(MEALS), 1 + (random.random() < 0.3), replace=False)
        products = [item for meal in meals for item in MEALS[meal] if random.random() < 0.75]
        products += [item for item in OTHERS if random.random() < 0.12]
        products.append("coffee" if random.random() < 0.6 else "tea")
        rows += [(order, product) for product in dict.fromkeys(products)]
    return pd.DataFrame(rows, columns=["order", "product"])


if __name__ == "__main__":
    orders().to_csv(Path(__file__).with_suffix(".csv"), index=False)
