import pytest

from benchmarks.harness import Site
from tests.samples import table_for


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A new workspace, beside a small table and its config."""
    site = Site(tmp_path_factory.mktemp("site"))
    table_for("churn", 200).to_csv(site.folder / "data.csv", index=False)
    config = "data: data.csv\ntarget: churn\nalgorithms: logistic\ntrials: 2\nworkers: 1\n"
    (site.folder / "churn.yaml").write_text(config)
    return site
