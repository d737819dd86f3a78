import pickle

import numpy as np
import pandas as pd
import pytest

from assay.algorithms.ranking.pagerank import PageRank
from assay.config.reading import ReadingSettings
from assay.errors import DataError, UsageError
from assay.problems.ranking.graph import Ends, Graph

EDGES = [("01", "1"), ("1", "NA"), ("NA", "01"), ("1", "é"), ("01", "NA")]


def exact(edges, damping=0.85, landing=None):
    """The stationary distribution of the walk, written out in full."""
    nodes = sorted({node for edge in edges for node in edge[:2]})
    jump = np.array([landing.get(node, 0) if landing else 1 for node in nodes], float)
    links = np.zeros((len(nodes), len(nodes)))
    for source, target, *weight in edges:
        links[nodes.index(source), nodes.index(target)] += weight[0] if weight else 1
    links[links.sum(axis=1) == 0] = jump
    moves = damping * links / links.sum(axis=1, keepdims=True)
    scores = np.linalg.solve(np.eye(len(nodes)) - moves.T, (1 - damping) * jump / jump.sum())
    return pd.Series(scores, nodes)


def error(ranks, expected):
    return (ranks.set_index("node").pagerank - expected).abs().sum(skipna=False)


@pytest.fixture
def rank(solve, tmp_path):
    def rank(data, **settings):
        if isinstance(data, str):
            (tmp_path / "edges.txt").write_text(data, encoding="utf-8")
            data = tmp_path / "edges.txt"
        return solve(data, problem="ranking", **settings)

    return rank


def lines(edges, separator=","):
    return "".join(separator.join(map(str, edge)) + "\n" for edge in edges)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n" + lines(EDGES),
        lines(EDGES),
        lines(EDGES[::-1], " "),
        "# A graph, of four nodes\n# From\tTo\n" + lines(EDGES, "\t"),
    ],
)
def test_edge_lists_are_read_with_their_names_as_typed(rank, text):
    solved = rank(text)
    ranks = solved.predict()
    assert error(ranks, exact(EDGES)) < 1e-9
    assert ranks.pagerank.is_monotonic_decreasing
    assert ranks.set_index("node").loc["NA", ["in_degree", "out_degree"]].tolist() == [2, 1]
    assert solved.outcome.metrics["residual"] < 1e-9
    assert {"Top nodes", "Convergence"} <= {e.title for e in solved.outcome.exhibits}


@pytest.mark.parametrize("damping", [0.5, 0.85, 0.99])
def test_weights_personalisation_and_dangling_nodes(rank, damping):
    random = np.random.default_rng(0)
    edges = [(f"n{a}", f"n{b}", w) for a, b, w in random.integers(0, (30, 40, 4), (150, 3))]
    frame = pd.DataFrame(edges, columns=["citer", "cited", "times"]).iloc[:, ::-1]
    landing = {"n1": 3, "n2": 1}
    settings = {"source": "citer", "target": "cited", "edge_weight": "times", "damping": damping}
    ranks = rank(frame, personalisation=landing, **settings).predict()
    assert error(ranks, exact(edges, damping, landing)) < 1e-9


def test_a_column_named_weight_is_used_in_the_notation_of_its_file(rank):
    ranks = rank("from;to;Weight\na;b;1,500\na;c;0,25\nb;a;2\n").predict()
    assert error(ranks, exact([("a", "b", 1.5), ("a", "c", 0.25), ("b", "a", 2)])) < 1e-9


def test_undirected_edges_lead_both_ways_and_a_loop_counts_once(rank):
    ranks = rank(lines([*EDGES, ("1", "1")]), undirected=True, personalisation="01,é").predict()
    both = [*EDGES, *(edge[::-1] for edge in EDGES), ("1", "1")]
    assert error(ranks, exact(both, landing={"01": 1, "é": 1})) < 1e-9


def test_the_tolerance_does_not_grow_with_the_nodes():
    copies, small = 50_000, [(0, 1), (1, 2), (2, 0), (1, 3), (0, 2), (3, 3)]
    edges = (np.array(small) + 4 * np.arange(copies)[:, None, None]).reshape(-1, 2)
    graph = Graph.of(pd.DataFrame(edges, columns=["a", "b"]), Ends("a", "b"))
    ranks = graph.table("pagerank", PageRank().rank(graph.walk(0.85, {})).scores)
    assert error(ranks, pd.Series(np.tile(exact(small), copies) / copies)) < 1e-9
    assert not PageRank().rank(graph.walk(0.85, {}), deadline=0).settled


def test_degree_ships_when_it_is_asked_for(rank):
    solved = rank(lines(EDGES), algorithms="degree")
    assert solved.outcome.best == "degree"
    assert solved.predict()[["node", "degree"]].iloc[0].tolist() == ["NA", 0.4]
    assert solved.predict()["rank"].tolist() == [1, 2, 2, 2]


@pytest.mark.parametrize(("cell", "shown"), [("-1", "'-1'"), ("", "empty"), ("lots", "'lots'")])
def test_bad_weights_are_refused(rank, cell, shown):
    with pytest.raises(DataError, match=f"{shown} in row 2"):
        rank(f"from,to,weight\na,b,1\nb,c,{cell}\n")


def test_mistakes_are_named(rank):
    with pytest.raises(UsageError, match="no node 'z'"):
        rank(lines(EDGES), personalisation="z")
    with pytest.raises(DataError, match="two columns"):
        rank("a\nb\n")
    solved = rank("from,to\na,b\nc,\n")
    assert "1 rows lack an end" in solved.notes
    assert set(solved.predict().node) == {"a", "b", "c"}


def test_predicting_looks_nodes_up_or_ranks_a_new_graph(rank, tmp_path):
    model = pickle.loads(pickle.dumps(rank("a,b\n" + lines(EDGES), damping=0.7).outcome.model))

    def predict(text):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        (raw,) = model.read(tmp_path / "new.csv", ReadingSettings())
        return model.score(raw)

    for header in "", "node\n":
        found = predict(f"{header}NA\nnobody\n01\n")
        expected = exact(EDGES, 0.7).reindex(["NA", "nobody", "01"])
        np.testing.assert_allclose(found.frame.pagerank, expected, atol=1e-9)
        assert sum(found.notices.values()) == 1
    assert error(predict(lines(EDGES[:4])).frame, exact(EDGES[:4], 0.7)) < 1e-9


def test_a_pattern_of_files_is_one_graph_and_keeps_what_reading_them_showed(rank, tmp_path):
    (tmp_path / "part1.csv").write_text("from,to\n" + lines([("a", "b"), ("b", "c")]))
    (tmp_path / "part2.csv").write_text("from,to\n" + lines([("c", "a"), ("a", "c")]))
    solved = rank(tmp_path / "part*.csv")
    assert error(solved.predict(), exact(["ab", "bc", "ca", "ac"])) < 1e-9
    assert "Read 2 files" in " ".join(note.text for note in solved.question.dataset.notes)
