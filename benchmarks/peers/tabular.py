"""Fit one peer on a training file and score a test file. Runs in the peers' own environment."""

import time

STARTED = time.perf_counter()

import argparse
import json
import statistics
import tempfile
from importlib.metadata import version
from pathlib import Path

import pandas as pd

PRESETS = {"autogluon_medium": "medium_quality", "autogluon_best": "best_quality_v150"}


def autogluon(train, args, folder):
    from autogluon.tabular import TabularPredictor

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[args.task]
    model = TabularPredictor(args.target, args.task, metric, path=folder, verbosity=0)
    model.fit(train, presets=PRESETS[args.tool], time_limit=args.limit, dynamic_stacking=False)
    model.persist()
    return model.predict if args.task == "regression" else model.predict_proba


def flaml(train, args, folder):
    from flaml import AutoML

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[args.task]
    kind = "regression" if args.task == "regression" else "classification"
    model = AutoML()
    inputs, target = train.drop(columns=args.target), train[args.target]
    model.fit(inputs, target, task=kind, metric=metric, time_budget=args.limit, verbose=0)
    if args.task == "regression":
        return model.predict
    return lambda rows: pd.DataFrame(model.predict_proba(rows), columns=model.classes_)


def seconds(predict, rows):
    start = time.perf_counter()
    predict(rows)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tool", "task", "target", "train", "test", "out"):
        parser.add_argument(name)
    parser.add_argument("limit", type=float)
    parser.add_argument("--scoring", action="store_true")
    args = parser.parse_args()
    fit, package = (flaml, "flaml") if args.tool == "flaml" else (autogluon, "autogluon.tabular")
    with tempfile.TemporaryDirectory() as folder:
        predict = fit(pd.read_csv(args.train), args, folder)
        facts = {"seconds": time.perf_counter() - STARTED, "version": version(package)}
        test = pd.read_csv(args.test).drop(columns=args.target)
        predicted = pd.DataFrame(predict(test))
        if args.task == "regression":
            predicted.columns = ["prediction"]
        else:
            predicted = predicted.add_prefix("probability_")
        predicted.to_csv(args.out, index=False)
        if args.scoring:
            many = test.sample(100_000, replace=True, random_state=0).reset_index(drop=True)
            facts["many_rows_seconds"] = seconds(predict, many)
            facts["one_row_seconds"] = statistics.median(
                seconds(predict, test.head(1)) for _ in range(5)
            )
    Path(args.out).with_suffix(".json").write_text(json.dumps(facts))


main()
