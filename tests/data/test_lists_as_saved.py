"""Baskets and edges give the clean file's result, however they were saved."""

import pandas as pd
import pytest

from assay.config.loading import make_config
from assay.data.spellings import unified
from assay.problems.ranking import PROBLEM as RANKING
from assay.problems.ranking.reading import find_ends
from assay.problems.rules import reading

EDGES = [("home", "café"), ("café", "about us"), ("about us", "home"), ("home", "about us")] * 2
ROWS = "".join(f"{start},{end},{at + 1}\n" for at, (start, end) in enumerate(EDGES))
GRAPH = f"from,to,weight\n{ROWS}"
BASKETS = [["tea", "whole milk"], ["jam", "tea"], ["jam", "tea", "whole milk"], ["egg", "ham"]] * 9
LONG = [(str(1000 + at), item) for at, basket in enumerate(BASKETS) for item in basket]


def lines(rows):
    return "".join(",".join(row) + "\n" for row in rows)


LISTS, ORDERS = lines(BASKETS), lines([("order", "product"), *LONG])


def edges(path, **settings):
    config = make_config({"data": path, "problem": "ranking", **settings})
    dataset = RANKING.load(config)
    rows = dataset.frame[find_ends(config, dataset.raw).names].astype(object)
    rows = rows.where(rows.notna(), None)
    return list(rows.itertuples(index=False, name=None)), " ".join(n.text for n in dataset.notes)


def baskets(path):
    config = make_config({"data": path, "problem": "rules"})
    dataset = reading.load(config)
    read = reading.choose_layout(config, dataset)
    found, _ = read.baskets(dataset)
    said = " ".join([read.how, *(note.text for note in dataset.notes)])
    return [sorted(found.items[row]) for row in found.matrix.toarray()], said


GRAPHS = {
    "group names": "Links,,Counts\n" + GRAPH,
    "units": f"from,to,weight\n,,clicks\n{ROWS}",
    "total": GRAPH + "Total,,36\n",
    "fenced": f"```csv\n{GRAPH}```\n",
    "reversed": lines(line.split(",")[::-1] for line in GRAPH.splitlines()),
    "empty first column": "".join(f",{line}\n" for line in GRAPH.splitlines()),
    "case": GRAPH.replace("home", "HOME", 1),
    "separate accent": GRAPH.replace("é", "e\u0301", 1),
    "no-break space": GRAPH.replace(" ", "\xa0", 1),
    "two lines in a cell": GRAPH.replace("weight", "weight,note").replace(",1\n", ',1,"a\nb"\n'),
}


@pytest.mark.parametrize("way", GRAPHS)
def test_edges(save, way):
    assert edges(save(GRAPHS[way]))[0] == [(*edge, at + 1) for at, edge in enumerate(EDGES)]


def test_merged_nodes_are_reported_and_can_be_kept_apart(save):
    path = save(GRAPHS["case"])
    assert "'HOME' as 'home'" in edges(path)[1]
    assert edges(path, roles={"from": "identifier"})[0][0] == ("HOME", "café", 1)


def test_numbered_nodes_with_gaps_and_decimals(save):
    found, _ = edges(save("from,to\n1,2\n2,1.0\n1,NA\n"))
    assert found == [("1", "2"), ("2", "1"), ("1", None)]
    assert edges(save("from,to\nEU,NA\nNA,EU\n"))[0] == [("EU", "NA"), ("NA", "EU")]


SHOPS = {
    "lists in another case": LISTS.replace("tea,whole milk", "TEA,WHOLE MILK", 1),
    "fenced lists": f"```\n{LISTS}```\n",
    "orders in another case": ORDERS.replace("tea", "Tea", 1),
    "group names": "Sales,\n" + ORDERS,
    "reversed": lines(row[::-1] for row in [("order", "product"), *LONG]),
    "no order": ORDERS + "NA,tea\nNA,jam\n",
    "two lines in a cell": ORDERS.replace("whole milk", '"whole\nmilk"', 1),
}


@pytest.mark.parametrize("way", SHOPS)
def test_baskets(save, way):
    found, said = baskets(save(SHOPS[way]))
    assert found == BASKETS
    assert "case" not in way or "as 'tea'" in said


@pytest.mark.parametrize("training", [LISTS, ORDERS], ids=["lists", "orders"])
def test_items_to_score_take_the_spelling_of_training(save, solve, training):
    solved = solve(save(training), problem="rules", trials=1)
    model, text = solved.outcome.model, "JAM\n" if training == LISTS else "order,product\n7,JAM\n"
    (raw,) = model.read(save(text, "new.csv"), solved.question.config)
    scored = model.score(raw)
    assert scored.frame["suggestion"][0] == "tea" and not scored.notices


def test_known_spellings_win_and_stay_apart():
    text = pd.Series(["TEA", "TEA", "Jam", "jam", None, "1.000", "1"], dtype="category")
    found, merged = unified(text, ["tea", "jam", "Jam"])
    assert found.dropna().tolist() == ["tea", "tea", "Jam", "jam", "1.000", "1"]
    assert merged == [["tea", "TEA"]]
