"""What clustering, outliers and density share: rows with no target to learn from."""
