import pickle
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from assay.algorithms.rules.eclat import Eclat
from assay.config.reading import ReadingSettings
from assay.config.rules import RuleSettings
from assay.errors import DataError, UsageError
from assay.estimators import bitsets, itemsets
from assay.exhibits import Figure, Table
from assay.problems.rules import model as suggesting
from assay.problems.rules.baskets import Baskets
from assay.problems.rules.tables import Tables, half_counts
from assay.problems.rules.thresholds import Mine

BREAD = ["beer,milk", "bread,butter", "bread,butter,jelly", "bread,butter,milk", "beer,bread"]
SODA = ["oj soda", "milk oj cleaner", "oj detergent", "oj detergent soda", "cleaner soda"]
LOW = {"min_support": 0.2, "min_confidence": 0.5}
SIDES = ["antecedent", "consequent"]


def table(solved, name="rules"):
    shown = (e for e in solved.outcome.exhibits if isinstance(e, Table))
    frame = next(e.frame for e in shown if e.file == f"{name}.csv")
    return frame.set_index("items" if name == "itemsets" else SIDES)


def random_lists(seed, count=120, items="abcdefg"):
    random = np.random.default_rng(seed)
    tastes = random.random((3, len(items)))
    held = random.random((count, len(items))) < tastes[random.integers(3, size=count)]
    return [[items[at] for at in np.flatnonzero(row)] or [items[0]] for row in held]


def brute_rules(lists, support, confidence):
    """Confidence and lift by rule, and the count of every itemset."""
    items, total, sets = sorted(set().union(*lists)), len(lists), list(map(set, lists))
    subsets = [s for size in range(1, len(items) + 1) for s in combinations(items, size)]
    count = {s: sum(basket.issuperset(s) for basket in sets) for s in subsets}
    rules = {}
    for union in (s for s in subsets if count[s] / total >= support):
        for left in (s for size in range(1, len(union)) for s in combinations(union, size)):
            right = tuple(item for item in union if item not in left)
            if count[union] / count[left] >= confidence:
                lift = count[union] * total / (count[left] * count[right])
                rules[left, right] = count[union] / count[left], lift
    return rules, count


@pytest.fixture
def write(tmp_path):
    def write(lines, name="baskets.txt"):
        text = (line if isinstance(line, str) else ",".join(line) for line in lines)
        (tmp_path / name).write_text("\n".join(text) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def mine(solve, write):
    def mine(data, **settings):
        return solve(write(data) if isinstance(data, list) else data, problem="rules", **settings)

    return mine


def suggestions(solved, path):
    model = pickle.loads(pickle.dumps(solved.outcome.model))
    (raw,) = model.read(path, ReadingSettings())
    return model.score(raw)


def test_the_bread_baskets(mine):
    solved = mine(BREAD, **LOW)
    rules, sets = table(solved), table(solved, "itemsets")
    measures = ["support", "confidence", "lift", "leverage", "conviction"]
    assert rules.loc[("bread", "butter"), measures].tolist() == pytest.approx(
        [0.6, 0.75, 1.25, 0.12, 1.6]
    )
    assert rules.loc[("butter", "bread"), measures[1:3]].tolist() == [1, 1.25]
    assert set(sets.index[sets.maximal]) == {
        "beer + milk", "beer + bread", "bread + butter + jelly", "bread + butter + milk",
    }  # fmt: skip
    figure = next(e for e in solved.outcome.exhibits if isinstance(e, Figure))
    assert sorted(figure.layers[0].shade) == sorted(rules.lift)


def test_the_soda_baskets_give_a_negative_rule(mine):
    solved = mine(SODA, **LOW)
    rules, negative = table(solved), table(solved, "negative_rules")
    measures = ["confidence", "lift"]
    assert rules.loc[("soda", "oj"), measures].tolist() == pytest.approx([2 / 3, 5 / 6])
    assert rules.loc[("oj", "soda"), measures].tolist() == pytest.approx([1 / 2, 5 / 6])
    assert negative.loc[("soda", "not oj"), measures].tolist() == pytest.approx([1 / 3, 5 / 3])
    assert negative.loc[("oj", "not cleaner"), "confidence"] == 0.75
    assert (negative.lift > 1).all()


@pytest.mark.parametrize("seed", range(4))
def test_every_column_agrees_with_counting_by_hand(seed):
    lists = random_lists(seed)
    baskets = Baskets.of_lists(lists)
    mined = Mine(baskets, Eclat(), RuleSettings(min_support=0.05, min_confidence=0.4)).run()
    found = Tables(baskets, mined, half_counts(baskets, mined, seed)).rules()
    expected, count = brute_rules(lists, 0.05, 0.4)
    side = np.random.default_rng(seed).permutation(len(lists)) % 2
    halves = [[lists[at] for at in np.flatnonzero(side == k)] for k in (0, 1)]
    halves = [brute_rules(half, 0.05, 0.4)[0] for half in halves]
    assert len(found) == len(expected)
    for rule in found.itertuples():
        key = left, right = tuple(rule.antecedent.split(" + ")), tuple(rule.consequent.split(" + "))
        assert (rule.confidence, rule.lift) == pytest.approx(expected[key])
        parts = (s for size in range(1, len(left)) for s in combinations(left, size))
        rivals = (count[tuple(sorted(s + right))] / count[s] for s in parts)
        assert rule.redundant == any(rival >= rule.confidence for rival in rivals)
        lean = np.sign(rule.lift - 1)
        assert rule.recurs == all(key in h and np.sign(h[key][1] - 1) == lean for h in halves)
    assert found.recurs.nunique() == found.redundant.nunique() == 2


@pytest.mark.parametrize(("sparse", "tallied"), [(False, 0), (True, 0), (True, 100)])
def test_blocks_chunks_and_slices_count_the_same(monkeypatch, sparse, tallied):
    monkeypatch.setattr(itemsets, "MOST_TALLIED_ITEMS", tallied)
    monkeypatch.setattr(itemsets, "CACHED_PAIRS", 20)
    for name, value in {"MOST_BASKETS": 64, "SLICE_COST": 5, "ENTRY_COST": 0}.items():
        monkeypatch.setattr(bitsets, name, value)
    for name, value in {"CHUNK": 4, "PAIR_CHUNK": 9, "_is_sparse": lambda _: sparse}.items():
        monkeypatch.setattr(itemsets, name, value)
    lists = random_lists(5, 300)
    baskets = Baskets.of_lists(lists)
    found = {
        tuple(sorted(baskets.items[items])): count
        for level in itemsets.frequent_itemsets(baskets.matrix, 3, None, 1000)
        for items, count in zip(level.items, level.counts, strict=True)
    }
    assert found == {s: n for s, n in brute_rules(lists, 1, 1)[1].items() if n >= 3}


@pytest.mark.parametrize("algorithm", ["apriori", "fpgrowth"])
def test_mlxtend_s_miners_give_identical_tables(mine, algorithm):
    lists, settings = random_lists(1, 100), {"min_support": 0.07, "max_items": 4}
    ours, theirs = mine(lists, **settings), mine(lists, algorithms=algorithm, **settings)
    assert (ours.outcome.best, theirs.outcome.best) == ("eclat", algorithm)
    assert {e.algorithm: e.status for e in ours.findings.leaderboard}[algorithm] == "declined"
    for name in "rules", "itemsets":
        pd.testing.assert_frame_equal(table(ours, name), table(theirs, name))


def test_a_repeated_item_counts_once_and_the_threshold_is_included(mine):
    lines = ["a,b,a"] * 7 + ["a,c"] * 3 + ["c,d"] * 90
    solved = mine(lines, min_support=0.07, min_confidence=0.7)
    assert table(solved, "itemsets").loc[["a", "a + b"], "count"].tolist() == [10, 7]
    assert table(solved).loc[("a", "b"), "confidence"] == 0.7


def test_every_layout_gives_the_same_rules(mine):
    lists = [line.split(",") for line in BREAD]
    long = pd.DataFrame({"order": ["01", "1", "x", "NA", "5"], "what": lists}).explode("what")
    hot = pd.crosstab(long.order.to_numpy(), long.what.to_numpy())
    expected = table(mine(BREAD, **LOW)).drop(columns="recurs").sort_index()
    for data, settings in [
        (long.sample(frac=1, random_state=0).assign(price=2), {"id": "order", "item": "what"}),
        (long, {"id": "order"}),
        (long, {}),
        (hot, {}),
        (hot.astype(bool).rename_axis("order").reset_index(), {}),
        (3 * hot, {}),
        (pd.DataFrame(lists, columns=["item1", "item2", "item3"]), {}),
        ([line.replace(",", " ") for line in BREAD], {}),
    ]:
        found = table(mine(data, **settings, **LOW)).drop(columns="recurs").sort_index()
        pd.testing.assert_frame_equal(found, expected)


def test_a_basket_may_be_named_by_two_columns_and_nameless_rows_are_counted(mine):
    rows = [(1, "mon", "a"), (None, "mon", "b"), (1, "tue", "a"), (1, "mon", "b"), (2, "mon", "b")]
    frame = pd.DataFrame(rows, columns=["who", "day", "what"]).astype({"who": "Int64"})
    solved = mine(frame, id="who,day", item="what", **LOW)
    assert table(solved, "itemsets")["count"].to_dict() == {"a": 2, "b": 2, "a + b": 1}
    assert "1 rows name no basket" in solved.notes
    assert solved.predict(frame).day.tolist() == ["mon", "tue", "mon"]


def test_the_digest_of_lists_follows_their_items(mine):
    files = ["a,b", "a,c"], ["b,a", "a,c"], ["a,b", "a,d"]
    first, same, other = (mine(lines).question.dataset.digest for lines in files)
    assert first == same != other


def test_a_long_table_read_as_rows_gets_a_warning(mine):
    frame = pd.DataFrame({"what": random_lists(0)}).explode("what").reset_index(names="order")
    assert "If 'order' names the baskets" in mine(frame.assign(paid=frame.index % 3)).notes


def test_item_names_stay_as_typed(mine):
    solved = mine(["01,1,NA", "01,1", "NA,crème brûlée,1"], **LOW)
    assert {"01", "1", "NA", "crème brûlée"} <= set(table(solved, "itemsets").index)


def test_a_table_gives_column_value_items_and_a_fixed_consequent(mine):
    age = np.arange(200) * 7 % 40 + 20
    frame = pd.DataFrame({"age": age, "city": ["Oslo", "Lima", "Pune", "Rome", "Oslo"] * 40})
    frame["plan"] = np.where(age < 30, "youth", "full")
    solved = mine(frame, consequent="PLAN", **LOW)
    rules = table(solved)
    assert rules.loc[("age=under 30", "plan=youth"), ["confidence", "lift"]].tolist() == [1, 4]
    assert set(rules.index.get_level_values(1)) == {"plan=youth", "plan=full"}
    new = pd.DataFrame({"age": [21, 99], "plan": ["full", None]})
    assert solved.predict(new).suggestion.tolist() == ["plan=youth", "plan=full"]
    with pytest.raises(UsageError, match="Did you mean 'plan=youth'"):
        mine(frame, consequent="plan=yuoth")


def test_too_low_a_support_is_refused_with_one_that_fits(mine):
    lists = random_lists(2, 200, "abcdefghijklmn")
    with pytest.raises(UsageError, match="max_rules is 500") as refusal:
        mine(lists, min_support=0.001, max_rules=500)
    support, count = re.search(r"min_support=(\S+) fits, with (\d+)", str(refusal.value)).groups()
    assert 0 < len(table(mine(lists, min_support=float(support), max_rules=500))) == int(count)


def test_ten_thousand_items_give_a_planted_rule_by_default(mine):
    random = np.random.default_rng(0)
    lists = [[f"i{k}" for k in row] for row in random.integers(10_000, size=(8000, 5))]
    for basket in lists[::200]:
        basket += ["gin", "tonic"]
    solved = mine(lists)
    assert set(table(solved).index) == {("gin", "tonic"), ("tonic", "gin")}
    assert "Chosen for this data: min_support=" in solved.notes


def test_items_that_always_go_together_do_not_swamp_the_defaults(mine):
    solved = mine([[f"a{k}" for k in range(30)], [f"b{k}" for k in range(30)]] * 20)
    assert table(solved).loc[("a0", "a1"), "lift"] == 2
    assert "max_items=" in solved.notes


def test_no_rule_is_a_warning_and_an_empty_table(mine, write):
    solved = mine(BREAD, min_support=0.9)
    assert table(solved).empty
    assert "No rule has a support of 0.9" in solved.notes
    assert suggestions(solved, write(["bread"])).frame.suggestion.isna().tolist() == [True]


def test_data_without_baskets_is_refused(mine):
    with pytest.raises(DataError, match="No basket holds two items"):
        mine(["a", "b", "a"])
    with pytest.raises(UsageError, match="--id BASKET"):
        mine(pd.DataFrame({"order": [1, 1], "what": ["a", "b"]}), item="what")


def test_suggestions_are_the_most_confident_rules_that_apply(mine, write, monkeypatch):
    monkeypatch.setattr(suggesting, "MOST_PAIRS", 1)
    lists = random_lists(3, 150)
    solved = mine(lists, min_support=0.05, min_confidence=0.3, suggestions=2)
    rules = brute_rules(lists, 0.05, 0.3)[0]
    found = suggestions(solved, write(lists)).frame
    assert found.basket.unique().tolist() == list(range(1, 151))
    for line, basket in enumerate(map(set, lists), 1):
        best = {}
        for (left, right), (confidence, lift) in rules.items():
            if len(right) == 1 and lift > 1 and basket >= set(left) and right[0] not in basket:
                best[right[0]] = max(confidence, best.get(right[0], 0))
        own = found[found.basket == line].dropna()
        assert own.confidence.tolist() == sorted(best.values())[::-1][:2]
        assert own.confidence.tolist() == [best[item] for item in own.suggestion]


def test_a_model_reads_its_own_layout_or_lists(mine, write):
    hot = pd.Series(BREAD).str.get_dummies(",")
    solved = mine(hot, min_support=0.4, min_confidence=0.5)
    for lines in ["butter,caviar"], ["bread,butter,beer", "0,1,0"]:
        scored = suggestions(solved, write(lines, "new.csv"))
        assert scored.frame[["suggestion", "because"]].values.tolist() == [["bread", "butter"]]
        assert any("never seen" in notice for notice in scored.notices) == (len(lines) == 1)
    with pytest.raises(DataError, match="lacks"):
        solved.predict(pd.DataFrame({"other": [1]}))
