"""The search: which trials to run, on which workers, in how much time."""
