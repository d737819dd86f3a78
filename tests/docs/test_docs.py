"""The reference pages are current, and the examples work."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys

import jsonschema
import pytest
import yaml

from assay.cli import parser
from assay.cli._options import config_from
from assay.validation import reject_failures, validate
from tests.reports import ROOT, solve_config

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\s*(?:\$ )?(?:[A-Z_]+=\S+ )*assay +(.*)", re.MULTILINE)


def blocks(page, language):
    return [code for kind, code in FENCE.findall(page.read_text("utf-8")) if kind == language]


def commands():
    """Each line of a code block, fenced or indented, that calls `assay`."""
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", " ")
        fenced = [code for kind, code in FENCE.findall(text) if kind != "python"]
        indented = re.findall(r"^ {4}.*", FENCE.sub("", text), re.MULTILINE)
        for line in COMMAND.findall("\n".join([*fenced, *indented])):
            yield re.split(r" +(?:#|\||&|>)", line)[0]


def test_the_reference_pages_are_current():
    pages = runpy.run_path(ROOT / "docs" / "generate.py")["pages"]()
    stale = [n for n, text in pages.items() if (ROOT / "docs" / n).read_text("utf-8") != text]
    assert not stale, "Run `python docs/generate.py`."


def test_the_schema_takes_the_example_configs_and_refuses_mistakes():
    schema = json.loads((ROOT / "docs" / "config.schema.json").read_text("utf-8"))
    checker = jsonschema.Draft202012Validator(schema)
    for path in ROOT.glob("configs/*.yaml"):
        checker.validate(yaml.safe_load(path.read_bytes()))
    checker.validate({"data": "a.csv", "id": "shop,item", "positive": 1, "tags": {"year": 2024}})
    checker.validate({"database": "postgresql://db/shop", "query": "select 1", "season": 12})
    for mistake in ({"targte": "y"}, {"budget": -1}, {"roles": {"zip": "colour"}}):
        assert not checker.is_valid({"data": "a.csv"} | mistake)


@pytest.mark.parametrize("line", dict.fromkeys(commands()))
def test_a_command_parses_and_runs_if_its_data_is_here(line, solve, monkeypatch):
    monkeypatch.chdir(ROOT)
    words = shlex.split(line)
    try:
        args = parser().parse_args(words)
    except SystemExit as stop:
        assert stop.code == 0
        return
    for word in words:
        assert not word.startswith("configs/") or (ROOT / word).exists()
    source = getattr(args, "source", None)
    if not hasattr(args, "set") or (source.suffix in (".yaml", ".yml") and not source.exists()):
        return
    config = config_from(args)
    if words[0] == "run" and (ROOT / str(config.data)).exists():
        solved = solve_config(solve, config, trials=1)
        question = solved.question
        checks = question.problem.checks(question.config, question.dataset)
        reject_failures(validate(question.dataset, checks, config.expectations))
        assert not [entry for entry in solved.findings.leaderboard if entry.status == "failed"]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_of_a_page_run_as_one_script(page, home, assay, tmp_path):
    code = "\n\n".join(blocks(page, "python"))
    if '"results' in code:
        options = "--algorithms", "logistic", "--trials", 1, "--workers", 1
        assay("run", ROOT / "configs/classification.yaml", *options, "--out", tmp_path / "results")
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    env = os.environ | {"ASSAY_HOME": str(home), "PREFECT_HOME": str(tmp_path / "prefect")}
    # Prefect gives a temporary server 20 s, which a busy machine can overrun.
    env["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "300"
    command = [sys.executable, "example.py"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
