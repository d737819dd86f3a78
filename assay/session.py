"""What a run works with that is not in its config, and so is never sent to Prefect."""

from dataclasses import dataclass

from assay.report.progress import Progress
from assay.search.budget import Budget
from assay.search.workers import Workers
from assay.workspace import Workspace


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    budget: Budget
    workers: Workers
    progress: Progress
    scheduled: bool = False
    """Started by a schedule or a trigger, not by hand."""
