import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from assay.lifecycle.references import find_model
from tests.samples import table_for

SCRIPT = """
import json, sys
import mlflow.pyfunc
from mlflow.pyfunc.scoring_server import invocations

model = mlflow.pyfunc.load_model("moved/model")
answer = invocations(sys.stdin.read(), "application/json", model, model.metadata.get_input_schema())
places = [module.__file__ for name, module in sys.modules.items() if name.startswith("assay.")]
print(json.dumps([json.loads(answer.response), places, sorted(sys.modules)]))
"""


def test_a_moved_model_answers_a_request_with_its_own_code(run, tmp_path):
    folder = run(table_for("churn"), out=tmp_path / "out").folder
    rows = table_for("churn", 20, seed=1).drop(columns="churn")
    expected = find_model(folder).model().score(rows).frame
    shutil.move(folder, tmp_path / "moved")
    request = json.dumps({"dataframe_records": json.loads(rows.to_json(orient="records"))})
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], input=request, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    answer, places, modules = json.loads(done.stdout)
    served = pd.DataFrame(answer["predictions"])
    assert list(served.prediction) == list(expected.prediction)
    assert served.probability_yes.to_numpy() == pytest.approx(expected.probability_yes)
    assert places and all("assay.zip" in place for place in places)
    assert not {"prefect", "great_expectations"} & set(modules)
    assert "assay" not in (tmp_path / "moved/model/requirements.txt").read_text()
