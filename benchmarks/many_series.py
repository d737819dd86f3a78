"""10,000 monthly series within a budget: the wall time, the peak memory, and who got a forecast.

    python -m benchmarks.many_series WORK

The series are generated: trending, seasonal, intermittent, late and very short ones together.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Site

MONTHS, HORIZON = 96, 12


def generate(count):
    random, steps = np.random.default_rng(0), np.arange(MONTHS)

    def each(low, high):
        return random.uniform(low, high, (count, 1))

    level = np.cumsum(random.normal(each(-0.004, 0.01), each(0, 0.04), (count, MONTHS)), axis=1)
    season = each(-0.2, 0.5).clip(0) * np.sin(2 * np.pi * steps / 12 + each(0, 6))
    units = random.poisson(np.exp(each(-1.5, 7) + level + season))
    launch = np.where(each(0, 1) < 0.1, each(0, MONTHS - 4), 0)
    item, month = np.nonzero(steps >= launch)
    months = pd.date_range("2017-01-01", periods=MONTHS, freq="MS")
    return pd.DataFrame({"item": item, "month": months[month], "units": units[item, month]})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--series", type=int, default=10_000)
    parser.add_argument("--budget", default="300")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    site = Site(Path(tempfile.mkdtemp(prefix="assay-", dir=args.work)).resolve())
    generate(args.series).to_csv(site.folder / "sales.csv", index=False)
    out, flags = site.folder / "results", ["--target", "units", "--id", "item", "--time", "month"]
    flags += ["--horizon", HORIZON, "--budget", args.budget, "--out", out]
    run = site.measure("run", "sales.csv", *flags)
    complete = pd.read_csv(out / "forecast.csv").dropna().groupby("id").size().eq(HORIZON).sum()
    result = json.loads((out / "result.json").read_text())
    print(f"{run}, with a budget of {args.budget} s")
    print(f"{complete:,} of {args.series:,} series have a forecast")
    print(pd.read_csv(out / "diagnostics.csv").model.value_counts().to_dict())
    print(
        f"held-out MASE {result['metrics']['mase']:.3f}, baseline {result['baseline']['mase']:.3f}"
    )


if __name__ == "__main__":
    main()
