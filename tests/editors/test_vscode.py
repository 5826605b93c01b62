"""The packaged extension in a real VS Code. The steps are in client-vscode/e2e/scenarios.mjs."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from folder_formats import harbor, terminal_bench
from support import GO_TASK, PYTHON_TASK, SPECGAP, audit, commit, part, write

ROOT = Path(__file__).parents[2]
NO_NETWORK = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

# A browser's clicks race with the editor's drawing. A fault of the product fails the second run too.
pytestmark = pytest.mark.flaky(reruns=1)


@pytest.fixture(scope="module")
def play(program):
    programs = {"CODE_SERVER": program("code-server"), "CHROMIUM": program("chromium")}
    node, npm = program("node"), program("npm")
    if not (ROOT / "node_modules").exists():
        subprocess.run([npm, "ci"], cwd=ROOT, check=True)
    subprocess.run([npm, "run", "package"], cwd=ROOT, check=True, env=os.environ | {"PYTHON": sys.executable})
    can_isolate = shutil.which("unshare") and subprocess.run([*NO_NETWORK, "true"]).returncode == 0
    folders = [folder for folder in os.get_exec_path() if not shutil.which("specgap", path=folder)]

    def run(scenario, folder, **more):
        path = os.pathsep.join([str(folder.parent / "bin"), *folders])
        environment = os.environ | programs | {"VSIX": str(ROOT / "dist/specgap.vsix"), "PATH": path} | more
        command = [node, ROOT / "client-vscode/e2e/scenarios.mjs", scenario, folder]
        subprocess.run([*(NO_NETWORK if can_isolate else ()), *command], env=environment, check=True)

    return run


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


@pytest.fixture
def on_path(tmp_path):
    pid = shlex.quote(str(tmp_path / "server.pid"))
    script(tmp_path / "bin/specgap", f'echo $$ > {pid}\nexec {shlex.join(SPECGAP)} "$@"')


@pytest.mark.usefixtures("on_path")
def test_squiggle_quick_fix_crash_and_completion(play, tmp_path):
    play("fix", write(tmp_path / "retry", PYTHON_TASK))
    assert audit(tmp_path / "retry")["status"] == "clean"


@pytest.mark.usefixtures("on_path")
def test_proving_a_gap_and_dismissing_an_obligation(play, program, tmp_path):
    program("bwrap")
    text = PYTHON_TASK["task.md"] + "\n`retry` must raise `TypeError` if `call` is not callable.\n"
    code = "def retry(call, max_jitter=0):\n    if not callable(call):\n        raise TypeError\n    return call()\n"
    play("prove", write(tmp_path / "retry", {**PYTHON_TASK, "task.md": text, "solution/net.py": code}))


@pytest.mark.usefixtures("on_path")
def test_the_view_a_commits_code_waiving_and_the_preview(play, tmp_path):
    commit(tmp_path / "repo", part(GO_TASK, "base"))
    commit(tmp_path / "repo", part(GO_TASK, "solution") | part(GO_TASK, "tests"))
    manifest = '[task]\nbase = { repo = "../../repo" }\nchange = { rev = "main" }\n'
    write(tmp_path / "tasks/committed", {"task.md": GO_TASK["task.md"], "specgap.toml": manifest})
    write(tmp_path / "tasks/plain", PYTHON_TASK)
    play("view", tmp_path / "tasks")
    assert [need["status"] for need in audit(tmp_path / "tasks/committed")["needs"]] == ["text", "waived"]


def test_a_new_task_and_the_bundled_server_in_an_untrusted_checkout(play, tmp_path):
    checkout, planted = tmp_path / "checkout", tmp_path / "checkout/tool"
    script(planted, f"touch {shlex.quote(str(tmp_path / 'ran'))}")
    settings = json.dumps({"specgap.path": str(planted), "specgap.python": str(planted)})
    commit(checkout, part(GO_TASK, "base") | {".vscode/settings.json": settings, "docs/task.md": "Not ours."})
    write(checkout, part(GO_TASK, "tests"))
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    download = ["download", "-q", "-d", tmp_path / "wheels", "-c", ROOT / "requirements.lock", *dependencies]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    script(tmp_path / "bin/python3", f'exec {shlex.quote(sys.executable)} "$@"')
    play("install", checkout, PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path / "wheels"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("on_path")
def test_terminal_benchs_layout_starts_the_extension_and_a_bad_setting_is_explained(play, tmp_path):
    play("failure", write(tmp_path / "set", terminal_bench()))
    assert not (tmp_path / "server.pid").exists()


def test_in_harbors_layout_a_server_that_dies_then_hangs_then_works_and_a_double_click(play, tmp_path):
    starts = shlex.quote(str(tmp_path / "starts"))
    faults = f"printf x >> {starts}; case $(cat {starts}) in x) echo no such module >&2; exit 1;; xx) exec sleep 600;; esac"
    script(
        tmp_path / "bin/specgap", f'if [ "$1" = server ]; then {faults}; fi\nexec {shlex.join(SPECGAP)} "$@"'
    )
    play("dying", write(tmp_path / "set", harbor()))
    assert (tmp_path / "set/t/instruction.md").read_text().count("must accept") == 1
