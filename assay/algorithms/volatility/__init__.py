"""Algorithms that forecast the variance of returns."""
