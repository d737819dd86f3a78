"""The projection, the elbow and the dendrogram."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from assay.algorithms.clustering.base import NOISE
from assay.arrays import Floats, Ints
from assay.exhibits import Exhibit, Figure, Layer, Line, Points, Table
from assay.problems.clustering.model import Embedding
from assay.problems.clustering.profiles import cluster_name
from assay.problems.clustering.work import Rung
from assay.problems.unlabelled.projection import MOST_DRAWN, Plane

BRANCHES = 30


def projection(embedding: Embedding, x: Floats, clusters: Ints) -> Figure:
    coordinates, own_units = embedding.coordinates, slice(None if embedding.plain else 0)
    names = [number.name for number in coordinates.numbers]
    plane = Plane(x, names, coordinates.centre[own_units], coordinates.spread[own_units])
    points, labels = plane.scatter(x[:MOST_DRAWN])
    clusters, (across, up) = clusters[:MOST_DRAWN], points.T
    layers: list[Layer] = [
        Points(across[clusters == cluster], up[clusters == cluster], cluster_name(cluster))
        for cluster in sorted(set(clusters), key=lambda cluster: (cluster == NOISE, cluster))
    ]
    caption = "Clusters that overlap here may lie apart in other directions."
    return Figure(
        "The clusters in a plane", labels[0], labels[1], layers, caption * (x.shape[1] > 2)
    )


def elbow(rungs: Sequence[Rung], metric: str, chosen: int) -> list[Exhibit]:
    tried = pd.DataFrame(rungs).groupby("clusters", as_index=False)
    best = tried.agg(within_share=("within", "min"), **{metric: ("score", "max")})
    caption = "For each number of clusters, the best that any trial reached."
    table = Table("The elbow", best, caption, "explanation", "elbow.csv")
    if len(best) < 2:
        return [table]
    layers: list[Layer] = [Line(best.clusters.to_numpy(), best[metric].to_numpy(), metric)]
    if len(whole := best.dropna()):
        label = "share of variation within clusters"
        layers.append(Line(whole.clusters.to_numpy(), whole.within_share.to_numpy(), label))
    layers.append(Line(np.array([chosen, chosen]), np.array([0, 1]), "chosen", guide=True))
    return [Figure("The elbow", "Clusters", "Score or share", layers, caption), table]


def dendrogram(x: Floats, clusters: Ints, tree: Floats | None) -> list[Exhibit]:
    """The top of the winner's tree or, if it has none, of Ward's."""
    whose = "the winner's tree" if tree is not None else "Ward's tree, shown for comparison"
    if tree is None:
        clusters, tree = clusters[:MOST_DRAWN], hierarchy.linkage(x[:MOST_DRAWN], "ward")
    top = hierarchy.dendrogram(tree, BRANCHES, "lastp", no_plot=True)
    lifted = np.full((len(top["icoord"]), 1), np.nan)
    across, up = (np.hstack([top[key], lifted]).ravel() for key in ("icoord", "dcoord"))
    nodes = hierarchy.to_tree(tree, rd=True)[1]
    commonest = np.array(
        [np.bincount(clusters[nodes[leaf].pre_order()] + 1).argmax() - 1 for leaf in top["leaves"]]
    )
    layers: list[Layer] = [Line((across + 5) / 10, up)]
    for cluster in sorted(set(commonest), key=lambda cluster: (cluster == NOISE, cluster)):
        places = np.flatnonzero(commonest == cluster) + 1.0
        layers.append(Points(places, 0 * places, cluster_name(cluster)))
    merges = pd.DataFrame(tree, columns=["left", "right", "height", "rows"])
    merges.insert(0, "node", np.arange(len(tree)) + len(tree) + 1)
    merges = merges.astype(dict.fromkeys(["left", "right", "rows"], int))[
        :-BRANCHES:-1
    ].reset_index(drop=True)
    caption = f"The last merges of {whose}."
    marks = " Each branch is marked with the cluster of most of its rows."
    return [
        Figure("Dendrogram", "Branch", "Distance at which branches merge", layers, caption + marks),
        Table("Dendrogram", merges, caption, "explanation", "dendrogram.csv"),
    ]
