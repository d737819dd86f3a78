"""The scorecard's Gini beside OptBinning's default, on the same cross-validation folds.

    python -m benchmarks.scorecard DATA --peer PEER/bin/python

Ours is at its starting settings, untuned. PEER is an environment with `optbinning`. Its default
gives missing values no points; `optbinning_missing` lets them earn their own, as ours do.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from assay.algorithms.tables.base import Training
from assay.algorithms.tables.scorecard import CreditScorecard
from assay.config.loading import make_config
from assay.data.cells import Layout
from assay.data.dataset import Dataset
from assay.data.encoding import Encoder
from assay.data.inputs import choose_inputs

TARGETS = {"credit_g": "class", "hmeq": "BAD", "credit_default": "default"}
VARIANTS = {
    "assay": {},
    "assay_monotone": {"monotone": True},
    "assay_linear_program": {"scorecard_fit": "linear_program"},
}
FOLDS = 5


def our_chances(config, dataset, bad, fold):
    layout, learner = Layout(choose_inputs(dataset, config, [config.target])[0]), CreditScorecard()
    cells, chances = layout.cells(dataset.frame), np.empty(len(bad))
    for held in (fold.to_numpy() == number for number in range(FOLDS)):
        encoder = Encoder(layout, learner.encoding)
        x = encoder.fit_transform(cells[~held])
        data = Training(x, bad[~held], features=encoder.features, config=config)
        card = learner.fit(learner.starts(None)[0].params, data)
        chances[held] = card.predict_proba(encoder.transform(cells[held]))[:, 1]
    return chances


def peer_chances(python, table):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "table.csv"), Path(folder, "out.csv")
        table.to_csv(files[0], index=False)
        script = Path(__file__).parent / "peers" / "scorecard.py"
        subprocess.run([python, script, *files], check=True)
        return pd.read_csv(files[1])


def ginis(name, args):
    values = {"data": args.data / "tabular" / f"{name}.csv.gz", "target": TARGETS[name]}
    dataset = Dataset.read(make_config(values))
    labels = dataset.frame[TARGETS[name]]
    bad = (labels == labels.value_counts().idxmin()).to_numpy(int)
    folds = pd.DataFrame(0, labels.index, [f"fold{repeat}" for repeat in range(args.repeats)])
    for repeat in range(args.repeats):
        splits = StratifiedKFold(FOLDS, shuffle=True, random_state=repeat).split(bad, bad)
        for number, (_, held) in enumerate(splits):
            folds.iloc[held, repeat] = number
    chances = {}
    for variant, settings in VARIANTS.items():
        config = make_config(values | settings)
        chances[variant] = {r: our_chances(config, dataset, bad, folds[r]) for r in folds}
    if args.peer:
        table = dataset.frame.drop(columns=TARGETS[name]).assign(bad=bad, **folds)
        both = peer_chances(args.peer, table)
        chances["optbinning"] = both[list(folds)]
        chances["optbinning_missing"] = {r: both[f"{r}_missing"] for r in folds}
    held = [(r, folds[r].to_numpy() == number) for r in folds for number in range(FOLDS)]
    return {
        tool: np.mean([2 * roc_auc_score(bad[rows], own[r][rows]) - 1 for r, rows in held])
        for tool, own in chances.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--tables", nargs="*", default=["credit_g", "hmeq"], choices=list(TARGETS))
    args = parser.parse_args()
    print(pd.DataFrame({name: ginis(name, args) for name in args.tables}).round(4).to_string())


if __name__ == "__main__":
    main()
