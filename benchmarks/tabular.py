"""assay beside AutoGluon and FLAML on public tables, a quarter of each kept for testing.

    python benchmarks/tabular.py DATA WORK --tools assay60 flaml --peers PEERS/bin/python

`assayN` is `assay run --budget N`. Finished runs stay in WORK and are not repeated, so the
benchmark resumes; `--again` repeats the named tools. With no tools it prints what WORK holds.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

PEERS = ("autogluon_medium", "autogluon_best", "flaml")
PEER_LIMIT = 120
RESERVED = (
    "bank_marketing", "spambase", "sick", "segment", "letter", "diamonds", "wine_quality",
    "insurance",
)  # fmt: skip
METRICS = {"binary": "auc", "multiclass": "log_loss", "regression": "rmse"}


def read_manifest(data):
    manifest = pd.read_csv(data / "MANIFEST.tsv", sep="\t")
    manifest = manifest[manifest.file.str.startswith("tabular/")]
    return manifest.set_index(manifest.file.str.extract(r"/(\w+)\.")[0].rename("table"))


def split(source, folder):
    if (folder / "test.csv").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    rows = pd.read_csv(source, dtype=str, keep_default_na=False).sample(frac=1, random_state=0)
    cut = len(rows) * 3 // 4
    rows[:cut].to_csv(folder / "train.csv", index=False)
    rows[cut:].to_csv(folder / "test.csv", index=False)


def run_assay(tool, table, folder):
    assay = [sys.executable, "-m", "assay"]
    out = folder / tool
    shutil.rmtree(out, ignore_errors=True)
    env = os.environ | {"ASSAY_HOME": str(folder.parent / "workspace")}
    problem = "regression" if table.task == "regression" else "classification"
    flags = ["--target", table.target, "--problem", problem, "--metric", METRICS[table.task]]
    flags += ["--budget", tool.removeprefix("assay"), "--name", folder.name, "--out", out]
    start = time.perf_counter()
    subprocess.run([*assay, "run", folder / "train.csv", *flags], env=env, check=True)
    facts = {"seconds": time.perf_counter() - start}
    predict = ["predict", out, folder / "test.csv", "--out", folder / f"{tool}.csv"]
    subprocess.run([*assay, *predict], env=env, check=True)
    (folder / f"{tool}.json").write_text(json.dumps(facts))


def run_peer(tool, table, folder, python, scoring):
    script = Path(__file__).parent / "peers" / "tabular.py"
    files = [folder / "train.csv", folder / "test.csv", folder / f"{tool}.csv"]
    command = [python, script, tool, table.task, table.target, *files, str(PEER_LIMIT)]
    subprocess.run(command + ["--scoring"] * scoring, cwd=folder, check=True)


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


def summarise(manifest, work):
    runs = pd.DataFrame(
        {"table": name, "tool": path.stem, "error": error(table, work / name, path.stem)}
        | json.loads(path.read_text())
        for name, table in manifest.iterrows()
        for path in (work / name).glob("*.json")
    )
    errors = runs.pivot(index="table", columns="tool", values="error")
    print("Error", errors.to_string(float_format="{:.5g}".format), sep="\n")
    seconds = runs.pivot(index="table", columns="tool", values="seconds")
    print("Wall seconds", seconds.to_string(float_format="{:.0f}".format), sep="\n")
    for ours in errors.columns.difference(PEERS):
        for peer in errors.columns.intersection(PEERS):
            ratios = (errors[ours] / errors[peer]).dropna().clip(0.5, 2)
            for label, part in ("all", ratios), ("reserved", ratios[ratios.index.isin(RESERVED)]):
                if len(part):
                    wins, mean = (part < 1).sum(), np.exp(np.log(part).mean())
                    print(f"{ours} / {peer}, {label}: wins {wins} of {len(part)}, ratio {mean:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--tools", nargs="*", default=[])
    parser.add_argument("--tables", nargs="*", help="default: all but the reserved ones; or 'all'")
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--scoring", action="store_true", help="also time the peers' predictions")
    args = parser.parse_args()
    manifest = read_manifest(args.data)
    names = args.tables or manifest.index.difference(RESERVED)
    for name in manifest.index if args.tables == ["all"] else names:
        table, folder = manifest.loc[name], args.work / name
        split(args.data / table.file, folder)
        for tool in args.tools:
            if (folder / f"{tool}.json").exists() and not args.again:
                continue
            if tool in PEERS:
                run_peer(tool, table, folder, args.peers, args.scoring)
            else:
                run_assay(tool, table, folder)
    summarise(manifest, args.work)


if __name__ == "__main__":
    main()
