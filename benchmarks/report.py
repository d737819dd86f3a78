"""How long the report takes on large data, and a loaded model on one row.

python -m benchmarks.report [--rows N] [--model RESULTS_FOLDER DATA]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import assay
from assay.data.dataset import Dataset
from assay.data.schema import Column
from assay.exhibits import Band, Figure, Heat, Line, Points, Table
from assay.results import Result


def report(rows: int, numbers: int, categories: int) -> None:
    """Its exhibits are as long as the data, which is more than any problem hands over."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, numbers))).add_prefix("number ")
    levels = [f"level {at}" for at in range(50)]
    for at in range(categories):
        frame[f"category {at}"] = pd.Categorical.from_codes(random.integers(50, size=rows), levels)
    columns = tuple(Column(n, "number" if n.startswith("number") else "category") for n in frame)
    x, y = np.arange(rows), frame["number 0"].to_numpy()
    exhibits = [
        Figure("Series", "x", "y", [Line(x, y), Band(x, y - 1, y + 1)], wide=True),
        Figure("Heat", "x", "y", [Heat(levels, levels, random.random((50, 50)))]),
        *(Figure(f"Cloud {at}", "x", "y", [Points(x, y, "y", y)]) for at in range(4)),
        *(Table(f"Table {at}", frame) for at in range(4)),
    ]
    result = Result(name="benchmark", best="none", basis="nothing", inputs=list(frame))
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        from assay.report.html import write_report

        write_report(Path(folder), result, Dataset(frame, frame, columns), [], exhibits)
        took = f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"
        size = Path(folder, "report.html").stat().st_size / 1e6
    print(f"report of {rows:,} rows × {len(columns):,} columns: {took}, {size:.2f} MB")


def one_row(folder: Path, data: Path) -> None:
    model, frame = assay.load(folder), pd.read_csv(data, nrows=200)
    for kind, rows in {
        "frame": [frame[at : at + 1] for at in range(len(frame))],
        "dictionary": frame.to_dict("records"),
    }.items():
        seconds = []
        for row in rows:
            began = time.perf_counter()
            model.predict(row)
            seconds.append(time.perf_counter() - began)
        print(f"one row as a {kind} ({model.best}): {1000 * statistics.median(seconds):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--model", type=Path, nargs=2, metavar=("RESULTS_FOLDER", "DATA"))
    args = parser.parse_args()
    report(args.rows, 30, 10)
    report(args.rows // 500, 4000, 20)
    if args.model:
        one_row(*args.model)
