"""Each problem through each interface, on a small and a large generated input.

    python -m benchmarks.interfaces [PROBLEM ...] [--sizes small large] [--no-commands]

Searches stop after three trials, since otherwise they would take whatever budget they were given.
Every figure is from a new process in a workspace that has had a run, with no `assay serve`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd

from assay.configs.volatility import prices
from assay.data.writing import write_table
from benchmarks import big_tables, many_series, ranking, unlabelled
from benchmarks.harness import Site

TIMED_CALLS = """
import json, os, sys, time
began = time.perf_counter()
{load}
loaded = time.perf_counter()
import pandas as pd
frame = pd.read_csv("data.csv")
ready = time.perf_counter()
{call}
print(json.dumps([loaded - began, time.perf_counter() - ready]))
"""
PREDICT = "model.predict(frame)"
COMMANDS = [
    "--help",
    "algorithms",
    "example regression",
    "init regression.csv --target price --out mine.yaml",
    "runs",
    "compare first second",
    "promote flats@2",
    "predict flats regression.csv --out scores.csv",
    "reproduce first",
    "log first",
    "clean",
    "schedule add regression.yaml --cron @daily",
    "schedule list",
    "schedule remove flat-prices",
]


@dataclass(frozen=True)
class Case:
    generate: Callable[[int], pd.DataFrame]
    small: int
    large: int
    settings: dict[str, object]


def orders(count):
    random, appeal = np.random.default_rng(0), 1 / np.arange(10, 510)
    order = np.repeat(np.arange(count), 1 + random.poisson(4, count))
    item = random.choice(500, len(order), p=appeal / appeal.sum())
    item[1:] = np.where((item[:-1] % 10 == 0) & (np.diff(order) == 0), item[:-1] + 1, item[1:])
    return pd.DataFrame({"order": order, "product": np.char.add("item ", item.astype(str))})


def shares(count):
    return pd.concat([prices(2500).assign(share=at) for at in range(count)])


def measurements(rows):
    return unlabelled.segments(rows, 0.01).drop(columns="label")


SERIES = {"target": "units", "id": "item", "time": "month", "horizon": 12}
CASES = {
    "classification": Case(lambda n: big_tables.customers(n, 10), 1000, 100_000, {"target": "y"}),
    "regression": Case(lambda n: big_tables.many_levels(n, 50), 1000, 100_000, {"target": "y"}),
    "forecasting": Case(many_series.generate, 5, 1000, SERIES),
    "volatility": Case(shares, 1, 40, {"target": "close", "time": "date", "id": "share"}),
    "clustering": Case(measurements, 1000, 200_000, {}),
    "density": Case(measurements, 1000, 200_000, {}),
    "outliers": Case(measurements, 1000, 200_000, {}),
    "rules": Case(orders, 1000, 200_000, {"id": "order", "item": "product"}),
    "ranking": Case(ranking.web, 1000, 1_000_000, {}),
}


def in_python(site, load, call):
    """The seconds that each of two statements takes in a new process."""
    command = [sys.executable, "-c", TIMED_CALLS.format(load=load, call=call)]
    done = subprocess.run(command, env=site.env, cwd=site.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def time_case(site, problem, size):
    case = CASES[problem]
    rows = write_table([case.generate(getattr(case, size))], site.folder / "data.csv")
    settings = case.settings | {"problem": problem, "trials": 3, "name": f"{problem}-{size}"}
    flags = [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
    out = settings["name"]
    run = site.measure("run", "data.csv", *flags, "--out", out)
    opened = in_python(site, f"import assay; model = assay.load({out!r})", PREDICT)
    logged = f"import mlflow.pyfunc; model = mlflow.pyfunc.load_model('{out}/model')"
    seconds = {
        "validate": site.measure("validate", "data.csv", *flags).seconds,
        "run": run.seconds,
        "assay.run": sum(in_python(site, "import assay", f"assay.run(frame, **{settings})")),
        "predict": site.measure("predict", out, "data.csv", "--out", f"{out}.csv").seconds,
        **dict(zip(["assay.load", ".predict"], opened, strict=True)),
        **dict(zip(["pyfunc load", "its predict"], in_python(site, logged, PREDICT), strict=True)),
    }
    shown = ", ".join(f"{name} {took:.2f}" for name, took in seconds.items())
    return f"{problem}, {rows:,} rows: {shown}; {run.gigabytes:.1f} GB"


def time_servers(site):
    began = time.perf_counter()
    with site.serving():
        print(f"assay serve, until it is ready: {time.perf_counter() - began:.1f} s")
        site.run("schedule", "add", "regression.yaml", "--cron", "@yearly", "--trials", 3)
        site.settle()
        print(f"assay trigger --wait: {site.measure('trigger', 'flat-prices', '--wait')}")
    began = time.perf_counter()
    with site.start("ui", "--port", 0, "--no-browser") as ui:
        try:
            urlopen(next(line for line in ui.stdout if line.startswith("http")).strip()).close()
            print(f"assay ui, until its first page: {time.perf_counter() - began:.1f} s")
        finally:
            ui.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", metavar="PROBLEM", default=list(CASES))
    parser.add_argument("--sizes", nargs="*", default=["small", "large"])
    parser.add_argument("--commands", action=argparse.BooleanOptionalAction, default=True)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        flats = "run", Path("configs/regression.yaml").resolve(), "--name", "flats", "--trials", 2
        site.run(*flats, "--out", "first")
        if args.commands:
            site.run(*flats, "--out", "second", "--seed", 1)
            for command in COMMANDS:
                print(f"assay {command}: {site.measure(*command.split())}", flush=True)
            time_servers(site)
        for problem in args.problems:
            for size in args.sizes:
                print(time_case(site, problem, size), flush=True)


if __name__ == "__main__":
    main()
