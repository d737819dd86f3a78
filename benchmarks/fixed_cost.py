"""What a run costs beyond its search, beside a script that wires the libraries the obvious way.

    python -m benchmarks.fixed_cost NAIVE_SCRIPT [--repeats N]

Both fit logistic regression to 569 rows in 10 trials. Warm times are medians.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sklearn.datasets import load_breast_cancer

from benchmarks.harness import Site

RUN = ["run", "data.csv", "--target", "target", "--algorithms", "logistic", "--trials", "10"]


def timed(action: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def main(script: Path, repeats: int, folder: Path) -> None:
    site = Site(folder)
    load_breast_cancer(as_frame=True).frame.to_csv(folder / "data.csv", index=False)

    def naive() -> None:
        env = site.env | {"PREFECT_HOME": str(folder / "naive")}
        env |= {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300"}
        subprocess.run(
            [sys.executable, script], cwd=folder, env=env, check=True, capture_output=True
        )

    def ours() -> None:
        site.run(*RUN)

    def show(case: str, seconds: float, peer: float) -> None:
        print(
            f"{case:18} assay {seconds:5.1f} s   naive {peer:5.1f} s   ratio {seconds / peer:.2f}"
        )

    print(f"{'assay --help':18} {timed(lambda: site.run('--help'), 5):.2f} s")
    show("new workspace", timed(ours), timed(naive))
    warm = timed(naive, repeats)
    show("warm", timed(ours, repeats), warm)
    with site.serving():
        served = []
        for _ in range(repeats):
            site.settle()
            served.append(timed(ours))
        show("with assay serve", statistics.median(served), warm)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(args.script.resolve(), args.repeats, Path(scratch))
