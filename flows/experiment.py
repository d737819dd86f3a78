"""The stages that serve every problem, whether a person or a schedule started them."""

import contextlib
from collections.abc import Callable, Iterator

from threadpoolctl import threadpool_limits

from assay.errors import AssayError
from assay.experiment import Experiment
from assay.flows.events import announce, announcing_rejection
from assay.tasks.experiment import evaluate, load, prepare, publish, search, validate


@contextlib.contextmanager
def recorded(run: Experiment) -> Iterator[Experiment]:
    """However the block ends, the results folder and MLflow say so."""
    try:
        yield run
    except BaseException as error:
        # The first error is the one to show, even if the disk is too full to record it.
        with contextlib.suppress(AssayError):
            run.fail(error)
        raise
    finally:
        run.close()


def run_stages(run: Experiment, loading: Callable[[], object]) -> None:
    """Call this in a flow. `loading` loads the data, or gives the outcome of having done so."""
    result = run.result
    # The workers have the cores, and BLAS threads that must wait for one are many times slower.
    with recorded(run), announcing_rejection(result.name), threadpool_limits(1, "blas"):
        load(run, loading)
        if run.unchanged:
            run.session.progress.say(
                "The data and the config are unchanged, so nothing was fitted."
            )
            return
        for stage in (validate, prepare, search, evaluate, publish):
            stage(run)
    facts = result.model_dump(
        mode="json",
        include={"promotion", "model_version", "best", "metric", "metrics", "mlflow_run_id"},
    )
    announce("model.promoted" if result.promoted else "model.not-promoted", result.name, facts)
