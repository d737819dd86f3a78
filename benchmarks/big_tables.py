"""Big generated tables through the real command: wall time, peak memory and holdout error.

    python -m benchmarks.big_tables [CASE ...] [--scale 1]

million   a million rows by 50 columns in 120 s, beside default LightGBM on the same holdout
tenth     100,000 rows likewise, to compare the time outside the search and the memory
wide      5,000 columns in the default budget
classes   100 classes in the default budget
levels    a category of 100,000 levels in the default budget
predict   `assay predict` on a million and on ten million rows

Each run has a new workspace. Memory is the summed PSS of the command and all its children.
"""

import argparse
import json
import tempfile
from datetime import datetime
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.special import expit
from sklearn.metrics import log_loss, root_mean_squared_error

from assay.data.writing import write_table
from benchmarks.harness import Site


def numbers(random, rows, columns):
    return pd.DataFrame(random.normal(size=(rows, columns)).round(4)).add_prefix("x")


def signal(frame):
    """Ten columns matter: through slopes, curves, a step and products."""
    x = frame.iloc[:, :10].to_numpy().T
    curves = np.sin(2 * x[2]) + 0.5 * x[3] ** 2 + (x[4] > 0.5)
    return x[0] - 0.5 * x[1] + curves + x[5] * x[6] + 0.7 * np.abs(x[7]) * x[8] + 0.2 * x[9] - 0.8


def category(random, rows, levels):
    """The labels, and what each adds to the signal. Every level occurs if there is room."""
    codes = random.permutation(np.arange(rows) % levels)
    labels = pd.Categorical.from_codes(codes, [f"level {at}" for at in range(levels)])
    return labels, np.random.default_rng(levels).normal(size=levels)[codes]


def customers(rows, numeric=45, seed=0):
    """Numbers, one of them with gaps, five categories and a target of two classes."""
    random = np.random.default_rng(seed)
    frame = numbers(random, rows, numeric)
    odds = signal(frame)
    for levels in (3, 8, 20, 50, 200):
        frame[f"c{levels}"], effect = category(random, rows, levels)
        odds += 0.4 * effect
    frame["x1"] = frame["x1"].mask(random.random(rows) < 0.05)
    return frame.assign(y=pd.Categorical.from_codes(random.binomial(1, expit(odds)), ["no", "yes"]))


def many_columns(rows, columns):
    random = np.random.default_rng(0)
    frame = numbers(random, rows, columns)
    return frame.assign(y=(signal(frame) + random.normal(size=rows)).round(4))


def many_classes(rows, classes):
    random = np.random.default_rng(0)
    labels, _ = category(random, rows, classes)
    centres = random.normal(0, 0.8, (classes, 20))
    return (numbers(random, rows, 20) + centres[labels.codes]).round(4).assign(y=labels)


def many_levels(rows, levels):
    random = np.random.default_rng(0)
    frame = numbers(random, rows, 10)
    frame["shop"], effect = category(random, rows, levels)
    return frame.assign(y=(signal(frame) + effect + random.normal(size=rows)).round(4))


def lightgbm_error(frame, held):
    x, y = frame.drop(columns="y"), frame["y"]
    if y.dtype == "category":
        model = lightgbm.LGBMClassifier(verbose=-1).fit(x[~held], y[~held])
        return log_loss(y[held], model.predict_proba(x[held]), labels=model.classes_)
    model = lightgbm.LGBMRegressor(verbose=-1).fit(x[~held], y[~held])
    return root_mean_squared_error(y[held], model.predict(x[held]))


def search_seconds(site):
    ((start, end),) = site.query(
        "select start_time, end_time from task_run where name like 'search%'"
    )
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def learn(site, frame, *options):
    write_table([frame], site.folder / "data.csv")
    out = site.folder / "out"
    run = site.measure("run", "data.csv", "--target", "y", "--out", out, *options)
    result = json.loads((out / "result.json").read_text())
    held = np.isin(np.arange(len(frame)) + 1, pd.read_csv(out / "holdout.csv")["row"])
    metric, rows, columns = result["metric"], len(frame), frame.shape[1] - 1
    return (
        f"{rows:,} by {columns:,}: {run}, {run.seconds - search_seconds(site):.1f} s outside the "
        f"search; {metric} {result['metrics'][metric]:.4f} ({result['best']}), default LightGBM "
        f"{lightgbm_error(frame, held):.4f}, baseline {result['baseline'][metric]:.4f}"
    )


def predict(site, rows, options):
    """Memory is bounded if ten times the rows take no more of it."""
    write_table([customers(5000, 10)], site.folder / "data.csv")
    site.run("run", "data.csv", "--target", "y", "--out", "out", *options)
    lines = []
    for parts in (1, 10):
        batches = (customers(rows, 10, seed).drop(columns="y") for seed in range(1, parts + 1))
        count = write_table(batches, site.folder / "new.csv")
        run = site.measure("predict", "out", "new.csv", "--out", "scores.parquet")
        assert pq.read_metadata(site.folder / "scores.parquet").num_rows == count
        lines.append(f"{count:,} rows: {run}")
    return f"{'; '.join(lines)}; with {run.said.partition(' with ')[2].splitlines()[0]}"


def main():
    def scaled(count):
        return max(10, round(count * args.scale))

    def budget(seconds):
        return "--budget", args.budget or seconds

    cases = {
        "million": lambda site: learn(site, customers(scaled(10**6)), *budget(120)),
        "tenth": lambda site: learn(site, customers(scaled(10**5)), *budget(120)),
        "wide": lambda site: learn(site, many_columns(2000, scaled(5000)), *budget(60)),
        "classes": lambda site: learn(site, many_classes(scaled(50_000), 100), *budget(60)),
        "levels": lambda site: learn(
            site, many_levels(scaled(500_000), scaled(10**5)), *budget(60)
        ),
        "predict": lambda site: predict(
            site, scaled(10**6), ["--algorithms", "lightgbm", "--trials", 1]
        ),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default all")
    parser.add_argument(
        "--scale", type=float, default=1, help="shrinks the tables, for a quick try"
    )
    parser.add_argument("--budget", type=float, help="in place of each case's own")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(cases):
        parser.error(f"no case {unknown.pop()!r}: choose from {', '.join(cases)}")
    for name in args.cases or cases:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {cases[name](Site(Path(folder)))}", flush=True)


if __name__ == "__main__":
    main()
