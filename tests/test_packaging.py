"""The built wheel, run from another folder."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_one_whole_package_that_runs_its_example(assay, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True
    )
    site, work = tmp_path / "site", tmp_path / "work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        packed = set(wheel.namelist())
    assert {name.split("/")[0] for name in packed if "dist-info" not in name} == {"assay"}
    sources = {
        ("" if folder == "assay" else "assay/") + path.relative_to(ROOT).as_posix()
        for folder in ("assay", "flows", "tasks", "configs")
        for path in (ROOT / folder).rglob("*.*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert sources <= packed
    work.mkdir()
    assay("example", "regression", cwd=work, PYTHONPATH=str(site))
    flags = "--trials", 1, "--budget", 600, "--out", "out"
    assay("run", "regression.yaml", *flags, cwd=work, PYTHONPATH=str(site))
    assert json.loads((work / "out" / "result.json").read_text())["metrics"]["r2"] > 0.8
    assert "assay" not in (work / "out" / "model" / "requirements.txt").read_text()
