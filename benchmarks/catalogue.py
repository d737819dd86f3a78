"""The classification and regression catalogue.

    python -m benchmarks.catalogue times [--rows N] [--classes K]
    python -m benchmarks.catalogue alone DATA [--names A B]
    python -m benchmarks.catalogue all DATA [--budget 120] [--tables A B]

`times` fits our own estimators at their starting settings on a generated table of 20 columns.
`alone` gives each family one trial on a public table that suits it, beside the baseline.
`all` runs the command with `--algorithms all`, and lists whatever was not scored.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pandas as pd

from assay.algorithms.tables.base import Shape, Training
from assay.data.cells import Feature
from assay.problems import problem_named
from benchmarks.harness import Site
from tests.solving import solve_in

COLUMNS = 20
SUITED = {
    "concrete": "elastic_net stepwise pcr pls nonlinear glm lm_network rbf_network fuzzy_network "
    "anfis gmdh",
    "insurance": "linear ridge cart lookup_table",
    "vehicle": "logistic lda qda perceptron lm_network rbf_network fuzzy_network anfis gmdh",
    "car": "stepwise naive_bayes bayes_network lookup_table id3 c45 cart cart_twoing rule_list",
    "segment": "hopfield knn svm gaussian_process mlp",
    "hmeq": "scorecard gam adaboost random_forest extra_trees lightgbm catboost",
}


def times(args):
    random = np.random.default_rng(0)
    x = random.normal(size=(args.rows, COLUMNS))
    signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + np.tanh(x[:, 3:9]).sum(axis=1) / 2
    y = signal + random.normal(size=args.rows)
    features = [Feature(f"x{at}", f"x{at}") for at in range(COLUMNS)]
    for problem, classes in ("regression", 0), ("classification", args.classes):
        target = pd.qcut(y, classes, labels=False) if classes else y
        data = Training(x, target, features=features, labels=list(map(str, range(classes))))
        shape = Shape(args.rows, COLUMNS, 0, COLUMNS, classes, y.min())
        for name, learner in problem_named(problem).algorithms().items():
            if "assay" in learner.library and not learner.declines(shape):
                params, start = learner.starts(shape)[0].params, time.process_time()
                learner.fit(params, data)
                spent, guess = time.process_time() - start, learner.cost(shape, params)
                print(f"{problem:15}{name:17}{spent:6.2f} CPU s (its own estimate {guess:.2f})")


def source(data, table):
    file = f"tabular/{table}.csv.gz"
    return data / file, pd.read_csv(data / "MANIFEST.tsv", sep="\t", index_col="file").target[file]


def alone(args):
    for table, names in SUITED.items():
        file, target = source(args.data, table)
        for name in (name for name in names.split() if name in (args.names or [name])):
            with tempfile.TemporaryDirectory() as folder:
                solved = solve_in(Path(folder), file, target=target, algorithms=name, trials=1)
            outcome, metric = solved.outcome, solved.job.metric.name
            ours, base = outcome.metrics[metric], outcome.baseline[metric]
            print(
                f"{table:10}{name:17}{metric:9}{ours:10.4g} baseline {base:<10.4g}{ours / base:.2f}"
            )


def everything(args):
    with tempfile.TemporaryDirectory() as folder:
        for table in args.tables:
            (file, target), out = source(args.data, table), Path(folder, table)
            flags = ["--target", target, "--algorithms", "all", "--budget", args.budget]
            took = Site(Path(folder)).measure("run", file.resolve(), *flags, "--out", out)
            rows = json.loads((out / "result.json").read_text(encoding="utf-8"))["leaderboard"]
            others = [row for row in rows if row["status"] != "scored"]
            print(f"{table}: {len(rows) - len(others)} of {len(rows)} scored in {took}")
            for row in others:
                print(f"  {row['algorithm']}: {row['status']}: {row['reason']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"times": times, "alone": alone, "all": everything}
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--classes", type=int, default=3)
    parser.add_argument("--names", nargs="*")
    parser.add_argument("--budget", default="120")
    parser.add_argument("--tables", nargs="*", default=["credit_g", "vehicle", "concrete"])
    args = parser.parse_args()
    if args.part != "times" and not args.data:
        parser.error(f"{args.part} needs DATA, the folder of public tables")
    parts[args.part](args)


if __name__ == "__main__":
    main()
