"""`assay.run` and `assay.load`. Prefect and MLflow are only ever imported in a child process."""
