"""Files in, typed columns out."""
