"""A model's life beyond one run: champions, drift, history and cleaning."""
