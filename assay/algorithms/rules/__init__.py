"""Miners of frequent itemsets."""
