"""10,000 monthly series within a budget: the wall time, the peak memory, and who got a forecast.

    python benchmarks/many_series.py WORK

The series are generated: trending, seasonal, intermittent, late and very short ones together.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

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


def memory(process):
    """Of the command and all its children. Pages that they share count once for each."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--series", type=int, default=10_000)
    parser.add_argument("--budget", default="300")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    data, out = args.work / "sales.csv", args.work / "results"
    generate(args.series).to_csv(data, index=False)
    command = [sys.executable, "-m", "assay", "run", data, "--target", "units", "--id", "item"]
    command += ["--time", "month", "--horizon", str(HORIZON), "--budget", args.budget, "--out", out]
    home = {"ASSAY_HOME": os.environ.get("ASSAY_HOME", str(args.work / "home"))}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=os.environ | home, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, memory(process))
        time.sleep(0.25)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(process.returncode)
    complete = pd.read_csv(out / "forecast.csv").dropna().groupby("id").size().eq(HORIZON).sum()
    result = json.loads((out / "result.json").read_text())
    print(f"{seconds:.1f} s of {args.budget}, peak memory {peak / 1e9:.2f} GB")
    print(f"{complete:,} of {args.series:,} series have a forecast")
    print(pd.read_csv(out / "diagnostics.csv").model.value_counts().to_dict())
    print(
        f"held-out MASE {result['metrics']['mase']:.3f}, baseline {result['baseline']['mase']:.3f}"
    )


if __name__ == "__main__":
    main()
