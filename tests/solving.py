"""The stages of a run, without validation, Prefect or MLflow."""

from concurrent.futures import Future
from dataclasses import dataclass

from assay.config.loading import make_config
from assay.problems.question import pose
from assay.search.budget import Budget
from assay.search.engine import Search
from assay.search.journal import Journal


class InlineWorkers:
    """Runs each call at once in this process, for tests that are not about processes."""

    count = 1

    def share(self, workload):
        self.workload = workload

    def submit(self, function, *args):
        future = Future()
        try:
            future.set_result(function(self.workload, *args))
        except Exception as error:
            future.set_exception(error)
        return future

    def kill(self, future):
        future.cancel()

    def close(self):
        pass


@dataclass
class Solved:
    question: object
    job: object
    findings: object
    outcome: object

    @property
    def notes(self):
        notes = [*self.question.notes, *self.job.notes, *self.outcome.notes]
        return "\n".join(note.text for note in notes)

    def predict(self, frame=None):
        return self.outcome.model.score(frame).frame


def solve_in(folder, data, workers=None, **settings):
    """`data` is a frame or a file. `folder` must last as long as the trials' models are needed."""
    if hasattr(data, "to_csv"):
        data.to_csv(folder / "data.csv", index=False)
        data = folder / "data.csv"
    question = pose(make_config({"data": data, **settings}))
    config, workers = question.config, workers or InlineWorkers()
    budget = Budget(config.seconds)
    job = question.problem.prepare(config, question.dataset)
    findings = Search(job, config, workers, budget, Journal(folder)).run()
    return Solved(question, job, findings, job.conclude(findings.trials, workers, budget))
