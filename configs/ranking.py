"""Writes ranking.csv: how often visitors went from one page of a site to another."""

from pathlib import Path

import numpy as np
import pandas as pd

SECTIONS = ("guide", "blog", "shop", "help")


def links(pages: int = 200) -> pd.DataFrame:
    random = np.random.default_rng(0)
    names = ["home", *SECTIONS, *(f"{SECTIONS[at % 4]}/{at // 4 + 1}" for at in range(pages))]
    appeal = 1 / np.arange(1, len(names) + 1) ** 0.8
    rows = [
        (name, names[to], 1 + random.poisson(5))
        for name in names
        for to in random.choice(len(names), random.poisson(4), False, appeal / appeal.sum())
        if names[to] != name
    ]
    return pd.DataFrame(rows, columns=["page", "next_page", "clicks"])


if __name__ == "__main__":
    links().to_csv(Path(__file__).with_suffix(".csv"), index=False)
