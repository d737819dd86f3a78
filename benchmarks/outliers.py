"""AUROC with the labels removed, beside PyOD's isolation forest (`pip install pyod`).

python -m benchmarks.outliers DATA            the public sets in DATA/outliers
python -m benchmarks.outliers --others        sets that no setting was chosen on
python -m benchmarks.outliers --rows 1000000  the real command, against its default budget
"""

import time

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import roc_auc_score

from benchmarks.unlabelled import arguments, compare, public_sets, run_command, segments, solve

STRANGE_SHARE = 0.05


def other_sets():
    """Tables of classes, with one class thinned out to be the outliers; and a broken relation."""
    random = np.random.default_rng(7)
    thinned = {
        "breast_cancer": (datasets.load_breast_cancer, 0),
        "wine": (datasets.load_wine, 0),
        "iris": (datasets.load_iris, 2),
        "digits_4": (datasets.load_digits, 4),
        "digits_8": (datasets.load_digits, 8),
    }
    for name, (load, label) in thinned.items():
        x, y = load(return_X_y=True)
        usual = x[y != label]
        strange = random.permutation(x[y == label])[: round(STRANGE_SHARE * len(usual))]
        x = np.vstack([usual, strange])
        yield name, pd.DataFrame(x).add_prefix("x"), np.arange(len(x)) >= len(usual)
    x = np.tanh(random.normal(size=(1000, 3)) @ random.normal(size=(3, 10)))
    x[:30] = random.permuted(x[:30], axis=0)
    x += random.normal(0, 0.1, x.shape)
    yield "broken_relations", pd.DataFrame(x).add_prefix("x"), np.arange(1000) < 30


def measure(frame, labels, seed):
    from pyod.models.iforest import IForest

    strange = np.asarray(labels, float) > 0
    start = time.process_time()
    found = solve(frame, "outliers", seed=seed).outputs["outliers.csv"]
    seconds = time.process_time() - start
    forest = IForest(random_state=seed).fit(frame.to_numpy())
    return {
        "assay": roc_auc_score(strange, found["score"]),
        "pyod iforest": roc_auc_score(strange, forest.decision_scores_),
        "true share": strange.mean(),
        "flagged": found["outlier"].mean(),
        "cpu seconds": seconds,
    }


def main():
    args = arguments(__doc__)
    if args.data:
        compare(public_sets(args.data / "outliers"), lambda *rest: measure(*rest, args.seed))
    if args.others:
        compare(other_sets(), lambda *rest: measure(*rest, args.seed))
    if args.rows:
        run_command(segments(args.rows, strange=0.005), "outliers", "outliers.csv")


if __name__ == "__main__":
    main()
