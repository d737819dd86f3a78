"""The stages of an experiment."""

from collections.abc import Callable

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from assay.experiment import Experiment


# The default policy would hash the data on every call, though nothing is cached.
@task(cache_policy=NO_CACHE, persist_result=False)
def load(experiment: Experiment, loading: Callable[[], object]) -> None:
    experiment.session.progress.stage("load")
    loading()


def _stage(method: Callable[[Experiment], None]) -> Task[[Experiment], None]:
    def stage(experiment: Experiment) -> None:
        experiment.session.progress.stage(method.__name__)
        method(experiment)

    return Task(stage, name=method.__name__, cache_policy=NO_CACHE, persist_result=False)


validate = _stage(Experiment.validate)
prepare = _stage(Experiment.prepare)
search = _stage(Experiment.search)
evaluate = _stage(Experiment.evaluate)
publish = _stage(Experiment.publish)
