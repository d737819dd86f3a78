"""Metrics. Each takes a matrix of row weights and gives a value for each of its rows.

One row of weights is the metric itself, and many are a bootstrap that sorts the data only once.
A metric that is undefined on the data is NaN.
"""
