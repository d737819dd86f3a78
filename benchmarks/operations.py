"""Slow demonstrations, on real servers. Each prints what it saw, and fails if that is wrong.

python -m benchmarks.operations cron|kills|crowd|limits ... [--adult FILE] [--kills N]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.harness import Site, finished, until
from tests.samples import table_for

ROOT = Path(__file__).parents[1]
SMALL = ("data.csv", "--target", "churn", "--algorithms", "logistic", "--trials", 2)
UNFINISHED = "where state_type in ('RUNNING', 'PENDING')"
GIGABYTES = 2


def cron(site: Site, args: argparse.Namespace) -> str:
    """A one-minute cron fires from an installed wheel, before and after a restart."""
    source, installed = site.folder / "source", site.folder / "installed"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "."], cwd=source, check=True
    )
    [wheel] = source.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", installed, wheel], check=True)
    site = Site(site.folder, {"PYTHONPATH": str(installed)})
    where = [sys.executable, "-c", "import assay.flows.job as job; print(job.__file__)"]
    assert subprocess.check_output(where, env=site.env, cwd=site.folder).startswith(
        bytes(installed)
    )
    fired = "select expected_start_time, state_name from flow_run where state_type = 'COMPLETED'"
    with site.serving("--no-standby"):
        site.run("schedule", "add", *SMALL, "--cron", "* * * * *")
        until(lambda: site.query(fired))
    before = len(site.query(fired))
    table_for("churn", 600).to_csv(site.folder / "data.csv", index=False)
    with site.serving("--no-standby"):
        until(lambda: len(site.query(fired)) > before)
    until(lambda: not site.processes(), 30)
    return f"fired across a restart: {site.query(fired)}"


def kills(site: Site, args: argparse.Namespace) -> str:
    """Half of the kills fall at any moment from the start, and half in the thick of a search."""
    run = ("run", *SMALL[:3], "--algorithms", "logistic,knn,extra_trees", "--out", "out")
    run += ("--trials", 12 * args.kills)
    began = time.monotonic()
    site.run("run", *SMALL)
    span, chance = 0.6 * (time.monotonic() - began), random.Random(0)

    def journal() -> dict[str, int]:
        return {p.stem: p.stat().st_mtime_ns for p in site.home.glob("searches/**/*.trial")}

    kept: dict[str, int] = {}
    for number in range(args.kills):
        with site.start(*run) as process:
            if number % 2:
                until(lambda kept=kept: len(journal()) > len(kept))
            deadline = time.monotonic() + chance.uniform(0, 0.5 if number % 2 else span)
            # The search must outlast all the kills.
            while time.monotonic() < deadline and len(journal()) < len(kept) + 8:
                time.sleep(0.01)
            assert process.poll() is None, process.communicate()[0]
            process.kill()
        until(lambda: not site.processes(), 60)
        assert kept.items() <= journal().items(), "a finished trial was lost or repeated"
        assert not site.query("select 1 from flow_run where state_type = 'RUNNING'")
        kept = journal()
    said = site.run(*run)
    assert f"Resumed {len(kept):,} trials" in said, said
    assert not site.query("select 1 from runs where status = 'RUNNING'", "mlflow.db")
    assert not site.query(f"select 1 from flow_run {UNFINISHED}")
    assert not site.query(f"select 1 from task_run {UNFINISHED}")
    total = len(pd.read_csv(site.folder / "out" / "trials.csv"))
    return (
        f"{args.kills} kills; all {len(kept)} finished trials of {total} kept; nothing left running"
    )


def crowd(site: Site, args: argparse.Namespace) -> str:
    """Four first runs at once, of one experiment."""
    for process in [site.start("run", *SMALL) for _ in range(4)]:
        finished(process)
    assert site.query("select state_name from flow_run") == [("Completed",)] * 4
    assert len(site.query("select 1 from model_versions", "mlflow.db")) == 4
    return "4 of 4 succeeded"


def limits(site: Site, args: argparse.Namespace) -> str:
    """A default run on one CPU. Its memory is sampled, not capped, so that no root is needed."""
    core = min(os.sched_getaffinity(0))
    run = "run", args.adult.resolve(), "--target", args.target
    took = site.measure(*run, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert took.gigabytes < GIGABYTES, took
    return f"{took}; best:{took.said.partition('Best:')[2].splitlines()[0]}"


if __name__ == "__main__":
    shows = {show.__name__: show for show in (cron, kills, crowd, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=shows)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--adult", type=Path, help="the table for `limits`")
    parser.add_argument("--target", default="class", help="its target")
    args = parser.parse_args()
    if "limits" in args.names and not args.adult:
        parser.error("`limits` needs --adult")
    for name in args.names:
        with tempfile.TemporaryDirectory() as scratch:
            table_for("churn").to_csv(Path(scratch, "data.csv"), index=False)
            print(f"{name}: {shows[name](Site(Path(scratch)), args)}", flush=True)
