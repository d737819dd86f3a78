"""A runnable example for each problem."""
