"""The GitHub Action's steps and the pre-commit hooks, run as their hosts run them."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import PYTHON_TASK, commit, run, write

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]


def run_step(step, workspace, temporary, inputs):
    values = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()} | inputs
    given = {
        name: values[re.fullmatch(r"\${{ inputs\.(\S+) }}", text)[1]] for name, text in step["env"].items()
    }
    runner = {
        "RUNNER_TEMP": str(temporary),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(workspace.parent / "output"),
        "GITHUB_STEP_SUMMARY": str(workspace.parent / "summary"),
    }
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(
        command, cwd=workspace, env=outside | runner | given, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A workspace's own `venv` or `pip` must not stand in for Python's."""
    temporary = tmp_path_factory.mktemp("runner temp")
    workspace = write(temporary / "workspace", dict.fromkeys(["venv.py", "pip.py"], "raise SystemExit(9)"))
    done = run_step(INSTALL, workspace, temporary, {"python": sys.executable})
    assert done.returncode == 0, done.stderr
    return temporary


def test_no_expression_is_spliced_into_a_script():
    assert not [step["name"] for step in (INSTALL, CHECK) if "${{" in step["run"]]


def test_the_action_annotates_summarises_and_fails(installed, tmp_path):
    names = ["--a $(touch ran) *", "b"]
    for name in (*names, "other"):
        write(tmp_path / "workspace" / name, PYTHON_TASK)
    inputs = {"paths": "\r\n".join(names) + "\n\n", "sarif": "out/a b.sarif", "html": "-report.html"}
    done = run_step(CHECK, tmp_path / "workspace", installed, inputs)
    assert (done.returncode, done.stdout.count("::warning file=")) == (1, 2), done.stderr
    assert (tmp_path / "output").read_text() == "status=1\n"
    assert "**2 gaps in 2 of 2 tasks**" in (tmp_path / "summary").read_text()
    assert len(json.loads((tmp_path / "workspace/out/a b.sarif").read_text())["runs"][0]["results"]) == 2
    assert "<mark>max_jitter</mark>" in (tmp_path / "workspace/-report.html").read_text()
    assert not (tmp_path / "workspace/ran").exists()


@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ({}, 1),
        ({"baseline": "saved.json"}, 0),
        ({"changed-since": "HEAD"}, 0),
        ({"changed-since": "--help"}, 2),
    ],
)
def test_the_action_passes_its_options_on(installed, tmp_path, inputs, status):
    commit(tmp_path / "workspace", PYTHON_TASK)
    run("check", "--format", "json", "--output", "saved.json", cwd=tmp_path / "workspace")
    assert run_step(CHECK, tmp_path / "workspace", installed, inputs).returncode == status
    assert (tmp_path / "output").read_text() == f"status={status}\n"


def test_the_hooks_audit_all_tasks_or_the_changed_ones(tmp_path):
    def statuses():
        hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
        return {hook["id"]: run(*shlex.split(hook["entry"])[1:], cwd=tmp_path).returncode for hook in hooks}

    commit(tmp_path, PYTHON_TASK)
    assert statuses() == {"specgap": 1, "specgap-changed": 0}
    write(tmp_path, {"task.md": "Reworded."})
    assert statuses() == {"specgap": 1, "specgap-changed": 1}
