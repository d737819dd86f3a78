"""Ways to rank the nodes of a graph."""
