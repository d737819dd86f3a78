"""Association rules beside mlxtend and PyFIM, each from lists of items in memory.

    python -m benchmarks.rules DATA [--sets groceries chess] [--baskets 1000000]

mlxtend's time is that of FP-growth, or with `--apriori` the better of its two miners. PyFIM, if it
is installed, gets the best of its three. `--baskets` is the size of the generated file whose whole
`assay run` is measured for memory; 0 skips it.
"""

import argparse
import gzip
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

from assay.algorithms.rules.eclat import Eclat
from assay.config.rules import RuleSettings
from assay.problems.rules.baskets import Baskets, least_count
from assay.problems.rules.tables import JOIN, Tables, half_counts
from assay.problems.rules.thresholds import Mine
from benchmarks.harness import Site

SUPPORTS = {"groceries": 0.001, "mushroom": 0.3, "chess": 0.8, "retail": 0.002, "T10I4D100K": 0.005}
CONFIDENCE = 0.5
ITEMS = 10_000


def read(path):
    with gzip.open(path, "rt") as file:
        lines = file.read().splitlines()
    separator = "," if "," in lines[0] else None
    return [[item.strip() for item in line.split(separator)] for line in lines]


def best_time(call, repeats=3):
    return min(timeit.repeat(call, number=1, repeat=repeats))


def our_itemsets(lists, support):
    fewest = least_count(support, len(lists))
    return Eclat().mine(Baskets.of_lists(lists).matrix, fewest, None, 10**6)


def our_rules(lists, support):
    baskets = Baskets.of_lists(lists)
    settings = RuleSettings(min_support=support, min_confidence=CONFIDENCE)
    mined = Mine(baskets, Eclat(), settings).run()
    return Tables(baskets, mined, half_counts(baskets, mined, 0)).rules()


def mlxtend_rules(lists, support, with_apriori):
    """Its rules and seconds. It gets only the frequent items, or retail's table is 1.4 GB."""
    started = time.perf_counter()
    encoder = TransactionEncoder().fit(lists)
    matrix = encoder.transform(lists, sparse=True).tocsc()
    kept = np.flatnonzero(np.diff(matrix.indptr) / len(lists) >= support)
    table = pd.DataFrame(matrix[:, kept].toarray(), columns=np.array(encoder.columns_)[kept])
    encoded = time.perf_counter()
    itemsets = fpgrowth(table, support, use_colnames=True)
    mined = time.perf_counter()
    rules = association_rules(itemsets, metric="confidence", min_threshold=CONFIDENCE)
    others, mining = time.perf_counter() - mined + encoded - started, mined - encoded
    if with_apriori:
        mining = min(mining, best_time(lambda: apriori(table, support, True, low_memory=True), 1))
    return rules, others + mining


def same_rules(ours, theirs):
    sides = [theirs[side].map(lambda s: JOIN.join(sorted(s))) for side in theirs.columns[:2]]
    theirs = theirs.assign(antecedent=sides[0], consequent=sides[1])
    both = ours.merge(theirs, on=["antecedent", "consequent"])
    measures = ("support", "confidence", "lift", "leverage", "conviction")
    agree = all(np.allclose(both[f"{name}_x"], both[f"{name}_y"]) for name in measures)
    return agree and len(ours) == len(theirs) == len(both)


def pyfim_seconds(lists, support):
    try:
        import fim
    except ImportError:
        return np.nan
    count = -least_count(support, len(lists))
    miners = fim.eclat, fim.fpgrowth, fim.apriori
    return min(best_time(lambda mine=mine: mine(lists, supp=count), 2) for mine in miners)


def compare(data, name, with_apriori):
    lists, support = read(data / "baskets" / f"{name}.txt.gz"), SUPPORTS[name]
    theirs, seconds = mlxtend_rules(lists, support, with_apriori)
    ours, own = our_rules(lists, support), best_time(lambda: our_rules(lists, support))
    return {
        "data": name,
        "rules": len(ours),
        "same": same_rules(ours, theirs),
        "assay": own,
        "mlxtend": seconds,
        "times_faster": seconds / own,
        "assay_itemsets": best_time(lambda: our_itemsets(lists, support)),
        "pyfim_itemsets": pyfim_seconds(lists, support),
    }


def write_baskets(path, count):
    """Ten items each on average, of very unequal appeal. Some items bring a partner along."""
    random, appeal = np.random.default_rng(0), 1 / np.arange(10, ITEMS + 10)
    sizes = 1 + random.poisson(9, count)
    items = random.choice(ITEMS, sizes.sum(), p=appeal / appeal.sum())
    led = np.flatnonzero((items[:-1] % 10 == 0) & (random.random(len(items) - 1) < 0.7))
    items[led + 1] = items[led] + 1
    ends = np.full(len(items), " ", object)
    ends[np.cumsum(sizes) - 1] = "\n"
    names = np.array([f"item{number}" for number in range(ITEMS)], object)
    path.write_text("".join(np.column_stack([names[items], ends]).ravel()))


def memory(count):
    """The peak of the command and all its processes together, Prefect's server among them."""
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "baskets.txt"), Path(folder, "out")
        write_baskets(data, count)
        options = "--problem", "rules", "--set", "min_support=0.0001", "--trials", 1
        run = Site(Path(folder)).measure("run", data, *options, "--out", out)
        rules = len(pd.read_csv(out / "rules.csv"))
    print(f"{count:,} baskets, {ITEMS:,} items: {rules:,} rules, {run}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="*", default=list(SUPPORTS), choices=list(SUPPORTS))
    parser.add_argument("--apriori", action="store_true")
    parser.add_argument("--baskets", type=int, default=1_000_000)
    args = parser.parse_args()
    if args.sets:
        table = pd.DataFrame(compare(args.data, name, args.apriori) for name in args.sets)
        print(table.round(3).to_string(index=False))
        print(table.filter(like="itemsets").sum(skipna=False).round(3).to_string())
    if args.baskets:
        memory(args.baskets)


if __name__ == "__main__":
    main()
