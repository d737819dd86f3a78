"""What the benchmarks of clustering and outliers share."""

import argparse
import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import Site
from tests.solving import solve_in


def solve(frame, problem, **settings):
    """The outcome with the default config, on one thread of this process."""
    quiet = warnings.catch_warnings(action="ignore")
    with tempfile.TemporaryDirectory() as scratch, quiet, threadpool_limits(1):
        return solve_in(Path(scratch), frame, problem=problem, **settings).outcome


def public_sets(folder):
    """Each set's name, its columns, and apart from them its labels."""
    for path in sorted(folder.glob("*.csv.gz")):
        frame = pd.read_csv(path, dtype={"label": str})
        yield path.name.partition(".")[0], frame.drop(columns="label"), frame["label"]


def compare(sets, measure):
    """Print a row of `measure`'s figures for each set, and their means."""
    table = pd.DataFrame.from_dict({name: measure(*rest) for name, *rest in sets}, orient="index")
    table.loc["mean"] = table.mean(numeric_only=True)
    print(table.to_string(float_format="{:.3f}".format, na_rep=""))


def segments(rows, strange=0.0):
    """Six groups in ten numbers and two categories, a share of rows with one number far out."""
    random = np.random.default_rng(0)
    group = random.integers(6, size=rows)
    x = random.normal(0, 3, (6, 10))[group] + random.normal(size=(rows, 10))
    odd = np.flatnonzero(random.random(rows) < strange)
    x[odd, random.integers(10, size=len(odd))] += 15
    frame = pd.DataFrame(x.round(3)).add_prefix("x")
    frame["plan"] = np.array(["basic", "plus", "premium"])[group % 3]
    frame["region"] = random.choice(["north", "south", "east", "west"], rows)
    frame["x9"] = frame["x9"].mask(random.random(rows) < 0.02)
    return frame.assign(label=np.isin(np.arange(rows), odd) if strange else group)


def run_command(frame, problem, output):
    """Time `assay run` with its default budget in a new workspace, and print what it found."""
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch, "data.csv"), Path(scratch, "out")
        frame.to_csv(data, index=False)
        flags = ["--problem", problem, "--target", "label", "--out", out]
        run = Site(Path(scratch)).measure("run", data, *flags)
        result = json.loads((out / "result.json").read_text())
        written = len(pd.read_csv(out / output, usecols=[0]))
        print(f"{written:,} of {len(frame):,} rows written by {result['best']}: {run}")
        print(result["metrics"])


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of public data")
    parser.add_argument("--others", action="store_true", help="sets that nothing was tuned on")
    parser.add_argument("--rows", type=int, help="time the real command on this many rows")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not (args.data or args.others or args.rows):
        parser.error("give the data folder, --others or --rows")
    return args
