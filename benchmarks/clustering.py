"""Adjusted Rand index with no labels and no count given, beside HDBSCAN and k-means.

    python -m benchmarks.clustering DATA            the public sets in DATA/clusters
    python -m benchmarks.clustering --others        sets that no setting was chosen on
    python -m benchmarks.clustering --rows 1000000  the real command, against its default budget

The peers get standardised columns. k-means takes the count from 2 to 20 with the best silhouette.
"""

import time

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

from benchmarks.unlabelled import arguments, compare, public_sets, run_command, segments, solve


def other_sets():
    random = np.random.default_rng(7)
    blobs, groups = datasets.make_blobs(900, random_state=170)
    lanes = random.integers(4, size=900)
    along = random.uniform(0, 9, 900)
    waves = np.column_stack([along, np.sin(along) + 1.8 * lanes + random.normal(0, 0.12, 900)])
    sets = {
        "breast_cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "sheared": (blobs @ [[0.6, -0.6], [-0.4, 0.8]], groups),
        "twelve_blobs": datasets.make_blobs(1200, 6, centers=12, random_state=7),
        "skewed": (np.exp(blobs / 8), groups),
        "waves": (waves, lanes),
    }
    for name, (x, labels) in sets.items():
        yield name, pd.DataFrame(x).add_prefix("x"), labels


def best_kmeans(x):
    tried = [KMeans(count, random_state=0).fit_predict(x) for count in range(2, 21)]
    return max(tried, key=lambda y: silhouette_score(x, y, sample_size=2000, random_state=0))


def measure(frame, labels, seed):
    start = time.process_time()
    outcome = solve(frame, "clustering", seed=seed)
    seconds, x = time.process_time() - start, scale(frame)
    return {
        "assay": adjusted_rand_score(labels, outcome.outputs["clusters.csv"]["cluster"]),
        "hdbscan": adjusted_rand_score(labels, HDBSCAN(15, copy=True).fit_predict(x)),
        "kmeans": adjusted_rand_score(labels, best_kmeans(x)),
        "cpu seconds": seconds,
        "chosen": f"{outcome.best}, {outcome.metrics['clusters']} clusters",
    }


def main():
    args = arguments(__doc__)
    if args.data:
        compare(public_sets(args.data / "clusters"), lambda *rest: measure(*rest, args.seed))
    if args.others:
        compare(other_sets(), lambda *rest: measure(*rest, args.seed))
    if args.rows:
        run_command(segments(args.rows), "clustering", "clusters.csv")


if __name__ == "__main__":
    main()
