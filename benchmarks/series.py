"""Two published fits reproduced, and a whole run on each public series.

python -m benchmarks.series DATA/series WORK
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from assay.algorithms.series.arima import airline
from assay.algorithms.volatility.garch import Garch
from benchmarks.harness import Site

RUNS = {
    "airpassengers": "--target passengers --time date --horizon 12",
    "lynx": "--target lynx --time year --horizon 10",
    "sunspots_yearly": "--target sunspots --time year --horizon 11",
    "elecdaily": "--target Demand --time date --horizon 14 --set known=WorkDay,Temperature",
    "cta_ridership": "--target rail_boardings --time service_date --horizon 28 --set holidays=US",
    "dem2gbp": "--target DEM2GBP --problem volatility",
    "sp500_returns": "--target return_pct --problem volatility",
}


def agrees(title, found, published):
    """To the last digit that was published, give or take one."""
    close = all(
        abs(found[name] - float(text)) <= 10 ** -len(text.partition(".")[2])
        for name, text in published.items()
    )
    values = ", ".join(f"{name} {found[name]:.4f} ({text})" for name, text in published.items())
    print(f"{title}: {values}: {'agrees' if close else 'DIFFERS'}")
    return close


def worked_checks(data):
    passengers = np.log(pd.read_csv(data / "airpassengers.csv.gz").passengers.to_numpy(float))
    returns = pd.read_csv(data / "dem2gbp.csv.gz").DEM2GBP.to_numpy()
    garch = Garch().fit(returns, len(returns), 1, {"shocks": 1, "memory": 1}).coefficients
    return [
        agrees("airline", airline(passengers, 12)["coef"], {"ma1": "-0.40", "sma1": "-0.56"}),
        agrees("DEM/GBP", garch, {"omega": "0.0108", "alpha[1]": "0.153", "beta[1]": "0.806"}),
    ]


def run(site, name, data, limit):
    site.run("run", data / f"{name}.csv.gz", *RUNS[name].split(), *limit, "--out", name)
    result = json.loads((site.folder / name / "result.json").read_text())
    metric = result["metric"]
    scores = f"{result['metrics'][metric]:.3f}, baseline {result['baseline'][metric]:.3f}"
    print(f"{name}: {result['best']}, {metric} {scores}, {result['seconds']:.0f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--files", nargs="*", choices=RUNS, default=list(RUNS))
    parser.add_argument("--budget", default="25")
    parser.add_argument("--trials", help="a number of trials, in place of the budget")
    args = parser.parse_args()
    limit = ["--trials", args.trials] if args.trials else ["--budget", args.budget]
    checks = worked_checks(args.data)
    args.work.mkdir(parents=True, exist_ok=True)
    site = Site(Path(tempfile.mkdtemp(prefix="assay-", dir=args.work)).resolve())
    for name in args.files:
        run(site, name, args.data.resolve(), limit)
    sys.exit(not all(checks))


if __name__ == "__main__":
    main()
