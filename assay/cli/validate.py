"""`assay validate`."""

import argparse

from assay.cli._options import Commands, add_config_options, config_from
from assay.cli._output import show


def add(commands: Commands) -> None:
    text = "check the data as a run would, without fitting or logging anything"
    parser = commands.add_parser("validate", help=text, description=text)
    add_config_options(parser)
    parser.set_defaults(command=validate)


def validate(args: argparse.Namespace) -> None:
    from assay.flows.launch import quick_imports

    with quick_imports():
        from assay import validation
        from assay.data.dataset import Dataset
        from assay.problems.base import Check
        from assay.problems.question import pose
        from assay.report.text import left_out

    config = config_from(args)
    if config.problem or config.target or config.horizon:
        question = pose(config)
        config, dataset = question.config, question.dataset
        checks = question.problem.checks(config, dataset)
    else:
        question, dataset = None, Dataset.read(config)
        checks = [
            Check("expect_table_row_count_to_be_between", {"min_value": 1}, "The data has no rows.")
        ]
    verdicts = validation.validate(dataset, checks, config.expectations)
    validation.reject_failures(verdicts)
    job = question.problem.prepare(config, dataset) if question else None
    rows, columns = dataset.frame.shape
    show(f"Valid: {rows:,} rows and {columns:,} columns. Checks passed: {len(verdicts)}.")
    notes = [*question.notes, *job.notes] if question and job else dataset.notes
    show(*(f"{'Warning: ' * note.warning}{note.text}" for note in notes))
    show(*left_out(dict(job.excluded)) if job else ["Add --target or --problem to check more."])
