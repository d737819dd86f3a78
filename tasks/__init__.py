"""Prefect tasks: a stage of a run each."""
