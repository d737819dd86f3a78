"""Generates regression.csv: flats, and what each sold for."""

from pathlib import Path

import numpy as np
import pandas as pd

PRICE_PER_SQUARE_METRE = {"centre": 6200, "harbour": 5400, "park": 4500, "suburb": 3300}


def flats(rows: int = 800) -> pd.DataFrame:
    random = np.random.default_rng(0)
    district = pd.Series(random.choice(list(PRICE_PER_SQUARE_METRE), rows))
    area, built = random.lognormal(4.2, 0.4, rows).round(), random.integers(1900, 2021, rows)
    floor, lift = random.integers(0, 9, rows), random.random(rows) < 0.6
    charm = ((built - 1965) / 60) ** 2 * 0.2 + np.where(lift, 0.015, -0.025) * floor
    price = area * district.map(PRICE_PER_SQUARE_METRE) * np.exp(random.normal(charm, 0.08))
    return pd.DataFrame(
        {
            "district": district,
            "area": area.astype(int),
            "rooms": np.clip(area / 25 + random.normal(0, 0.6, rows), 1, 8).round().astype(int),
            "built": built,
            "floor": floor,
            "lift": np.where(lift, "yes", "no"),
            "price": price.round(-3).astype(int),
        }
    )


if __name__ == "__main__":
    flats().to_csv(Path(__file__).with_suffix(".csv"), index=False)
