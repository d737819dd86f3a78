"""The way into the MLflow UI: an experiment's whole runs, with their scores showing."""

import json
from urllib.parse import quote, urlencode

from assay.tracking.history import WHOLE_RUNS, PastRun, past_runs, require_name
from assay.tracking.store import Store

TRAINING = "machine_learning"
PAGE = """<!doctype html><title>assay</title><script>
const [preferences, page] = {};
for (const [key, value] of Object.entries(preferences))
  if (localStorage.getItem(key) === null) localStorage.setItem(key, JSON.stringify(value));
location.replace(page);
</script>"""


def latest_run(store: Store, name: str | None) -> PastRun | None:
    require_name(store, name)
    return next(past_runs(store, name), None)


def runs_path(run: PastRun | None) -> str:
    """The path of the table that lists a run beside the other whole runs of its experiment."""
    # Without this the UI opens on its pages for language models.
    view = {"workflowType": TRAINING}
    if not run:
        return f"/#/experiments?{urlencode(view)}"
    query = urlencode(view | {"searchFilter": WHOLE_RUNS}, quote_via=quote)
    return f"/#/experiments/{run.experiment}/runs?{query}"


def landing_page(run: PastRun | None) -> str:
    """MLflow keeps these choices only in the browser. Those that the user has made stay."""
    preferences: dict[str, object] = {
        "mlflow.workflowType_v1": TRAINING,
        "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": True,
    }
    if run and run.metric:
        metrics = (run.metric, f"baseline_{run.metric}", "rows", "trials")
        columns = [*(f"metrics.`{name}`" for name in metrics), "tags.`assay.promoted`"]
        view = f'MLflowLocalStorage-1.1-ExperimentPage-["{run.experiment}"]-ReactComponentState'
        preferences[view] = {"selectedColumns": ["attributes.`Dataset`", *columns]}
    return PAGE.format(json.dumps([preferences, runs_path(run)]).replace("<", r"\u003c"))
