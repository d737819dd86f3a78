"""The algorithms of density estimation."""
