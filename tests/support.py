"""Helpers that the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import specgap
from forking import fork
from specgap.audit.auditor import Auditor
from specgap.tasks.folder import FolderTask

SPECGAP = [sys.executable, "-m", "specgap"]

GO_TASK = {
    "task.md": "# Pools\n\nA pool can be emptied.\n\nIts size has a default.\n",
    "base/go.mod": "module example.com/depot\n",
    "base/pool/pool.go": "package pool\n\ntype Pool struct{ size int }\n",
    "solution/pool/pool.go": """\
        package pool

        const defaultSize = 8

        type Pool struct{ size int }

        func (p *Pool) Drain(keep int) error { return nil }
        """,
    "tests/pool/pool_test.go": """\
        package pool

        import "testing"

        func TestDrain(t *testing.T) {
        \tp := &Pool{size: defaultSize}
        \tp.Drain(0)
        }

        func TestZero(t *testing.T) { _ = Pool{} }
        """,
}

PYTHON_TASK = {
    "task.md": "Let `retry` wait a random extra time.\n",
    "base/net.py": "def retry(call):\n    return call()\n",
    "solution/net.py": "def retry(call, max_jitter=0):\n    return call()\n",
    "tests/test_net.py": "from net import retry\n\n\ndef test_retry():\n    retry(print, max_jitter=1)\n",
}


def write(folder: Path, files: dict) -> Path:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def part(files: dict, folder: str) -> dict:
    """The files of one of a task's folders, at their paths in the repository."""
    return {name.partition("/")[2]: text for name, text in files.items() if name.startswith(f"{folder}/")}


def audit(path, **options) -> dict:
    (task,) = specgap.check(path, **options)["tasks"]
    return task


def gaps(task: dict) -> list[str]:
    assert task["error"] is None
    return sorted(need["name"] for need in task["needs"] if need["status"] == "gap")


def rules(task: dict) -> list[str]:
    return [finding["rule"] for finding in task["findings"]]


def run(*arguments, cwd=None, **environment) -> subprocess.CompletedProcess:
    """The command line, in a fork of a process that has imported it, unless Python's own variables are set."""
    if any(name.startswith("PYTHON") for name in environment):
        return run_afresh(*arguments, cwd=cwd, **environment)
    done = fork(*arguments, cwd=Path(cwd or ".").absolute(), **environment)
    return subprocess.CompletedProcess(arguments, done.status, done.stdout, done.stderr)


def run_afresh(*arguments, cwd=None, **environment) -> subprocess.CompletedProcess:
    """In a new interpreter, which seeds its own hashes and imports in the order that a user's does."""
    command = [*SPECGAP, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def run_json(*arguments, **options) -> dict:
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def git(repo: Path, *arguments) -> str:
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid"]
    return subprocess.run(
        ["git", *identity, "-C", repo, *arguments], check=True, capture_output=True, text=True
    ).stdout


def commit(repo: Path, files: dict, message="Change") -> str:
    write(repo, files)
    if not (repo / ".git").exists():
        git(repo, "init", "-qb", "main")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", message)
    return git(repo, "rev-parse", "HEAD").strip()


def conventions(folder: Path, files: dict) -> dict:
    """The evidence for each need that the base settles, in a task whose text is empty."""
    report = Auditor(FolderTask(write(folder, {"task.md": "", **files}))).run()
    return {need.symbol.name: need.evidence for need in report.needs if need.status == "convention"}
