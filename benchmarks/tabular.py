"""assay beside AutoGluon and FLAML on public tables, a quarter of each kept for testing.

    python -m benchmarks.tabular DATA WORK --tools assay60 flaml --peers PEERS/bin/python

`assayN` is `assay run --budget N`. Each run adds a row to the results file, and is not repeated
unless you ask, so the benchmark resumes. With no tools it prints what the file holds.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

import assay
from benchmarks.harness import Site
from benchmarks.peers.tabular import METRICS, scoring_times

HERE = Path(__file__).parent
PEERS = ("autogluon_medium", "autogluon_best", "flaml")
PEER_LIMIT = 120
RESERVED = (
    "bank_marketing", "spambase", "sick", "segment", "letter", "diamonds", "wine_quality",
    "insurance",
)  # fmt: skip


def read_manifest(data):
    manifest = pd.read_csv(data / "MANIFEST.tsv", sep="\t")
    manifest = manifest[manifest.file.str.startswith("tabular/")]
    return manifest.set_index(manifest.file.str.extract(r"/(\w+)\.")[0].rename("table"))


def split(source, folder):
    folder.mkdir(parents=True, exist_ok=True)
    rows = pd.read_csv(source, dtype=str, keep_default_na=False).sample(frac=1, random_state=0)
    cut = len(rows) * 3 // 4
    rows[:cut].to_csv(folder / "train.csv", index=False)
    rows[cut:].to_csv(folder / "test.csv", index=False)


def run_assay(tool, table, folder, args):
    site, out = Site(args.work), folder / tool
    problem = "regression" if table.task == "regression" else "classification"
    metric = METRICS[table.task].removeprefix("roc_")
    flags = ["--target", table.target, "--problem", problem, "--metric", metric]
    flags += ["--budget", tool.removeprefix("assay"), "--name", folder.name, "--out", out]
    flags += ["--algorithms", args.algorithms] if args.algorithms else []
    took = site.measure("run", folder / "train.csv", *flags)
    site.run("predict", out, folder / "test.csv", "--out", folder / f"{tool}.csv")
    facts = {"seconds": took.seconds, "gigabytes": took.gigabytes, "version": assay.__version__}
    if args.scoring:
        test = pd.read_csv(folder / "test.csv").drop(columns=table.target)
        facts |= scoring_times(assay.load(out).predict, test)
    return facts


def run_peer(tool, table, folder, args):
    files = [folder / "train.csv", folder / "test.csv", folder / f"{tool}.csv"]
    command = [args.peers, HERE / "peers" / "tabular.py", tool, table.task, table.target, *files]
    command += [str(PEER_LIMIT), *["--scoring"] * args.scoring]
    subprocess.run(command, cwd=folder, check=True)
    return json.loads(files[-1].with_suffix(".json").read_text())


def run_baseline(tool, table, folder, args):
    """The training rows' mean, or their class shares."""
    y = pd.read_csv(folder / "train.csv", dtype=str)[table.target]
    if table.task == "regression":
        guess = {"prediction": y.astype(float).mean()}
    else:
        guess = y.value_counts(normalize=True).add_prefix("probability_").to_dict()
    pd.DataFrame(guess, pd.read_csv(folder / "test.csv").index).to_csv(folder / f"{tool}.csv")
    return {}


def error(table, folder, tool):
    actual = pd.read_csv(folder / "test.csv", dtype=str)[table.target]
    predicted = pd.read_csv(folder / f"{tool}.csv")
    if table.task == "regression":
        return float(np.sqrt(np.mean((actual.astype(float) - predicted.prediction) ** 2)))
    labels = sorted(actual.unique())
    shares = predicted[[f"probability_{label}" for label in labels]].to_numpy()
    if table.task == "binary":
        return 1 - roc_auc_score(actual == labels[1], shares[:, 1])
    return log_loss(actual, shares / shares.sum(axis=1, keepdims=True), labels=labels)


def read_results(path):
    return pd.read_csv(path) if path.exists() else pd.DataFrame(columns=["table", "tool"])


def record(path, row):
    runs = pd.DataFrame([*read_results(path).to_dict("records"), row])
    runs = runs.drop_duplicates(["table", "tool"], keep="last").sort_values(["table", "tool"])
    runs.to_csv(path, index=False, float_format="%.6g")


def summarise(runs):
    errors = runs.pivot(index="table", columns="tool", values="error")
    print("Error", errors.to_string(float_format="{:.5g}".format), sep="\n")
    print(runs.groupby("tool").seconds.agg(["count", "median", "max"]).round(1).to_string())
    for ours in errors.filter(like="assay"):
        for peer in errors.columns.drop(ours):
            ratios = (errors[ours] / errors[peer]).dropna().clip(0.5, 2)
            for label, part in ("all", ratios), ("reserved", ratios[ratios.index.isin(RESERVED)]):
                if len(part):
                    wins, mean = (part < 1).sum(), np.exp(np.log(part).mean())
                    print(f"{ours} / {peer}, {label}: wins {wins} of {len(part)}, ratio {mean:.3f}")


def compare_scoring(runs):
    """Against the AutoGluon preset that has the lower error on each table, where it was timed."""
    presets = runs[runs.tool.str.startswith("autogluon")].sort_values("error")
    theirs = presets.drop_duplicates("table").set_index("table")
    ours = runs[runs.tool == "assay60"].set_index("table")
    times = ["many_rows_seconds", "one_row_seconds"]
    speed = (theirs.reindex(columns=times) / ours.reindex(columns=times)).dropna()
    print("Times as fast at scoring", speed.join(theirs.tool).round(1).to_string(), sep="\n")
    print("Geometric mean", np.exp(np.log(speed).mean()).round(1).to_string(), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=lambda path: Path(path).resolve(), help="a scratch folder")
    parser.add_argument("--tools", nargs="*", default=[], help=f"assayN, baseline or {PEERS}")
    parser.add_argument("--tables", nargs="*", help="default: all but the reserved ones; or 'all'")
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--algorithms", help="for assay to search, in place of all")
    parser.add_argument("--results", type=Path, default=HERE / "tabular.csv")
    parser.add_argument("--again", action="store_true", help="repeat runs that the file holds")
    parser.add_argument("--scoring", action="store_true", help="also time the predictions")
    args = parser.parse_args()
    manifest = read_manifest(args.data)
    names = args.tables or manifest.index.difference(RESERVED)
    for name in manifest.index if args.tables == ["all"] else names:
        table, folder = manifest.loc[name], args.work / name
        for tool in args.tools:
            if args.again or not len(
                read_results(args.results).query("table==@name & tool==@tool")
            ):
                split(args.data / table.file, folder)
                run = {**dict.fromkeys(PEERS, run_peer), "baseline": run_baseline}.get(
                    tool, run_assay
                )
                facts = run(tool, table, folder, args)
                row = {"table": name, "tool": tool, "error": error(table, folder, tool)}
                record(args.results, row | facts)
    runs = read_results(args.results)
    summarise(runs)
    compare_scoring(runs)


if __name__ == "__main__":
    main()
