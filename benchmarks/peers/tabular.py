"""Fit one peer on a training file and score a test file. Runs in the peers' own environment."""

import time

STARTED = time.perf_counter()

import argparse
import json
import statistics
import tempfile
import timeit
from importlib.metadata import version
from pathlib import Path

import pandas as pd

PRESETS = {"autogluon_medium": "medium_quality", "autogluon_best": "best_quality_v150"}
METRICS = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}


def autogluon(train, args, folder):
    from autogluon.tabular import TabularPredictor

    model = TabularPredictor(args.target, args.task, METRICS[args.task], path=folder, verbosity=0)
    model.fit(train, presets=PRESETS[args.tool], time_limit=args.limit, dynamic_stacking=False)
    model.persist()
    return model.predict if args.task == "regression" else model.predict_proba


def flaml(train, args, folder):
    from flaml import AutoML

    metric = METRICS[args.task]
    kind = "regression" if args.task == "regression" else "classification"
    model = AutoML()
    inputs, target = plainly_named(train.drop(columns=args.target)), train[args.target]
    model.fit(inputs, target, task=kind, metric=metric, time_budget=args.limit, verbose=0)
    if args.task == "regression":
        return lambda rows: model.predict(plainly_named(rows))
    return lambda rows: pd.DataFrame(model.predict_proba(plainly_named(rows)), None, model.classes_)


def plainly_named(rows):
    """FLAML passes names on to LightGBM, which refuses those with a bracket or a comma."""
    return rows.set_axis([f"x{at}" for at in range(rows.shape[1])], axis=1)


def scoring_times(predict, test):
    many = test.sample(100_000, replace=True, random_state=0).reset_index(drop=True)
    one = timeit.repeat(lambda: predict(test.head(1)), number=1, repeat=5)
    return {
        "many_rows_seconds": timeit.timeit(lambda: predict(many), number=1),
        "one_row_seconds": statistics.median(one),
    }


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
            facts |= scoring_times(predict, test)
    Path(args.out).with_suffix(".json").write_text(json.dumps(facts))


if __name__ == "__main__":
    main()
