"""The algorithms of clustering."""
