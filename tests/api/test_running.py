"""`assay.run` and `assay.load`, with their real child processes."""

import os
import signal
import subprocess
import sys
import textwrap

import pandas as pd
import psutil
import pytest

import assay
from assay.api.calling import call
from assay.api.frames import as_table, stored
from tests.samples import table_for

SCRIPT = """
import logging, os, sys, warnings
import pandas as pd
import assay

def settings():
    root = logging.getLogger()
    return dict(os.environ), list(warnings.filters), root.level, list(root.handlers)

frame = pd.read_pickle("frame.pkl")
import sklearn
before = settings()
run = assay.run(frame, target="churn", algorithms="logistic", trials=1, workers=1, out="out")
assay.load("out").predict(frame)
assert settings() == before
assert not {"mlflow", "prefect", "optuna", "great_expectations"} & set(sys.modules)
"""


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", textwrap.dedent(code)], text=True, **options)


@pytest.fixture(autouse=True)
def workspace(home, monkeypatch):
    monkeypatch.setenv("ASSAY_HOME", str(home))


@pytest.fixture(scope="module")
def frame():
    """Labels that look like numbers but are text, and an index that is not the row number."""
    frame = table_for("churn", 300).astype({"city": "category", "visits": "Int64"})
    frame["churn"] = frame.churn.map({"no": "1", "yes": "2"}).astype("category")
    return frame.rename(columns={"age": 7}).set_axis(range(900, 0, -3))


@pytest.fixture(scope="module")
def run(frame, home, tmp_path_factory):
    """Made by a script with no `__main__` guard, which checks that its settings stay."""
    folder = tmp_path_factory.mktemp("script")
    frame.to_pickle(folder / "frame.pkl")
    (folder / "script.py").write_text(SCRIPT)
    env = os.environ | {"ASSAY_HOME": str(home)}
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, env=env, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.decode()) == (0, b"", "")
    return assay.load(folder / "out")


def test_a_run_holds_its_figures_and_shows_itself(run):
    assert run.metrics["log_loss"] < 0.7 * run.baseline["log_loss"]
    assert run.leaderboard.algorithm[0] == run.best == "logistic"
    assert set(run.table("trials").algorithm) == {"baseline", "logistic"}
    assert run.report.is_file()
    assert "best model is logistic" in run._repr_html_()
    assert "Best: logistic" in repr(run)


def test_predictions_have_the_index_and_labels_of_the_frame(run, frame):
    predicted = run.predict(frame).prediction
    assert predicted.dtype == frame.churn.dtype
    assert (predicted == frame.churn).mean() > 0.8


def test_a_row_scores_the_same_as_a_dictionary_and_in_a_file(run, frame, tmp_path):
    frame.to_csv(tmp_path / "new.csv", index=False)
    expected = run.predict(frame).probability_2.to_numpy()
    assert run.predict(tmp_path / "new.csv").probability_2.to_numpy() == pytest.approx(expected)
    row = frame.iloc[5].to_dict()
    assert run.predict(row).probability_2[0] == pytest.approx(expected[5])
    with pytest.warns(UserWarning, match="new category in 'city'"):
        run.predict(row | {"city": "Rome"})
    with pytest.raises(assay.DataError, match="city"):
        run.predict(frame.drop(columns="city"))


def test_a_model_opens_by_its_name(run):
    assert assay.load(f"frame-churn@{run.result.model_version}").metrics == run.metrics


def test_importing_assay_loads_no_library():
    code = "import sys, assay; assert not {'numpy', 'pydantic'} & set(sys.modules)"
    assert python(code).wait() == 0


def test_a_frame_is_stored_once_with_its_types(frame):
    table = as_table(
        frame.assign(when=pd.Timestamp("2024-05-01", tz="Asia/Tokyo").as_unit("us")), ()
    )
    path = stored(table)
    pd.testing.assert_frame_equal(pd.read_parquet(path), table.reset_index(drop=True))
    assert stored(table.copy()) == path != stored(table.head(5))
    mixed = pd.read_parquet(stored(pd.DataFrame({"code": [1, "A", None]}))).code
    assert list(mixed.dropna()) == ["1", "A"]


def test_only_a_wanted_index_becomes_a_column():
    frame = pd.DataFrame({"shop": ["a"], "day": [1], "sold": [2]}).set_index(["shop", "day"])
    assert as_table(frame, {"day"}).to_dict("list") == {"sold": [2], "day": [1]}


def test_wrong_data_is_refused_before_anything_starts():
    with pytest.raises(assay.UsageError, match="DataFrame or a path"):
        assay.run([[1, 2]], target="y")
    with pytest.raises(assay.DataError, match="Several columns are named 'y'"):
        assay.run(pd.DataFrame([[1, 2]], columns=["y", "y"]), target="y")


def test_our_errors_are_raised_again_and_a_crash_is_an_error():
    def reject(caller):
        raise assay.DataError("no rows")

    with pytest.raises(assay.DataError, match="no rows"):
        call(reject)
    with pytest.raises(assay.AssayError, match="status 7"):
        call(lambda caller: os._exit(7))


WAITING = """
    import logging, sys, time
    from assay.api.calling import call

    def wait(caller):
        caller.say("waiting")
        while not caller.budget.interrupted:
            time.sleep(0.01)
        return "best so far"

    logging.basicConfig(level="INFO", stream=sys.stdout, format="%(message)s")
    print(call(wait))
"""


def test_the_child_ends_with_its_caller():
    with python(WAITING, stdout=subprocess.PIPE) as caller:
        assert caller.stdout.readline() == "waiting\n"
        (child,) = psutil.Process(caller.pid).children()
        caller.kill()
        _, alive = psutil.wait_procs([child], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_the_first_interrupt_keeps_the_result():
    handled = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with python(f"    {handled}{WAITING}", stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        caller.send_signal(signal.SIGINT)
        assert caller.stdout.read() == "best so far\n"
