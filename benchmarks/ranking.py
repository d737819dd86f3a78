"""PageRank's error against an exact solve, and its time beside NetworkX and igraph.

    python -m benchmarks.ranking DATA [--edges 10000000] [--peers igraph networkx]

Times run from a table of edges to a score for each named node. NetworkX needs about 5 GB for ten
million edges, and is given the tolerance that matches ours.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import solve

from assay.algorithms.ranking.pagerank import TOLERANCE, PageRank
from assay.problems.ranking.graph import Ends, Graph

DAMPING = 0.85


def assay(edges):
    graph = Graph.of(edges, Ends("source", "target"))
    table = graph.table("pagerank", PageRank().rank(graph.walk(DAMPING, {})).scores)
    return table.set_index("node").pagerank


def numbered(edges):
    codes, nodes = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
    return codes.reshape(-1, 2), nodes


def igraph(edges):
    import igraph

    # This is quicker than its own `Graph.DataFrame`.
    pairs, nodes = numbered(edges)
    graph = igraph.Graph(len(nodes), zip(*pairs.T.tolist(), strict=True), directed=True)
    return pd.Series(graph.pagerank(damping=DAMPING), nodes)


def networkx(edges):
    import networkx

    graph = networkx.from_pandas_edgelist(edges, create_using=networkx.DiGraph)
    tolerance = TOLERANCE * (1 - DAMPING) / DAMPING / len(graph)
    return pd.Series(networkx.pagerank(graph, DAMPING, max_iter=1000, tol=tolerance))


def exact(edges):
    pairs, nodes = numbered(edges)
    system = np.eye(len(nodes))
    np.subtract.at(
        system, (pairs[:, 1], pairs[:, 0]), DAMPING / np.bincount(pairs[:, 0])[pairs[:, 0]]
    )
    scores = solve(system, np.ones(len(nodes)), overwrite_a=True)
    return pd.Series(scores / scores.sum(), nodes)


def web(count):
    """Most links stay within a site of 100 pages, so the walk mixes as slowly as on the web."""
    random, nodes = np.random.default_rng(0), count // 10
    source = random.integers(nodes, size=count * 23 // 20)
    near = source // 100 * 100 + (100 * random.random(len(source)) ** 1.5).astype(int)
    far = (nodes * random.random(len(source)) ** 3).astype(int)
    target = np.where(random.random(len(source)) < 0.9, np.minimum(near, nodes - 1), far)
    names = random.permutation(nodes)
    edges = pd.DataFrame({"source": names[source], "target": names[target]})
    return edges.drop_duplicates().head(count).reset_index(drop=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--peers", nargs="*", default=["igraph", "networkx"])
    parser.add_argument("--graphs", nargs="*", default=["email_eu_core", "wiki_vote"])
    args = parser.parse_args()
    for name in args.graphs:
        edges = pd.read_csv(args.data / "graphs" / f"{name}.csv.gz", dtype=str)
        print(f"{name}: L1 error {(assay(edges) - exact(edges)).abs().sum(skipna=False):.1e}")
    edges, ours = web(args.edges), None
    for tool in [assay, *({"igraph": igraph, "networkx": networkx}[name] for name in args.peers)]:
        tool(edges.head(100))
        started = time.perf_counter()
        scores = tool(edges)
        seconds, ours = time.perf_counter() - started, scores if ours is None else ours
        gap = (scores - ours).abs().sum(skipna=False)
        print(f"{tool.__name__}: {len(edges):,} edges in {seconds:.2f} s, {gap:.1e} from assay")


if __name__ == "__main__":
    main()
