"""The benchmark runs, on tiny inputs, and refuses to time work that was not done. No time is asserted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support import commit

ROOT = Path(__file__).parents[1]
TASKS = """
latency = ["one"]
peers = ["one"]
tasks.one = {{ language = "python", repo = "acme/shop", commit = "{}", names = ["absent"] }}
"""
TEST = "from shop import {0}\n\n\ndef test_it():\n    {0}()\n"
ROW = {
    "instance_id": "row",
    "repo": "acme/shop",
    "problem_statement": "",
    "test_patch": "--- /dev/null\n+++ b/tests/test_row.py\n@@ -0,0 +1 @@\n+from shop import refund\n",
    "patch": "",
}


def benchmark(folder, *arguments):
    saved = folder / "speed.json"
    command = [sys.executable, "-m", "benchmarks.speed", "--json", saved, "--repeats=1", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert not done.stderr
    rows = json.loads(saved.read_text())["rows"]
    table = [line.split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")]
    assert [(cells[0][2:], cells[3]) for cells in table[1:]] == [(row["what"], row["result"]) for row in rows]
    return done.returncode, rows


@pytest.fixture
def inputs(tmp_path):
    """A repository whose commits add two functions with their tests, and then a file that is no test."""
    repo = tmp_path / "acme/shop"
    commits, source = [commit(repo, {"shop.py": ""})], ""
    for name in ("buy", "sell"):
        source += f"def {name}():\n    pass\n"
        commits.append(commit(repo, {"shop.py": source, f"tests/test_{name}.py": TEST.format(name)}))
    commits.append(commit(repo, {"NOTES": "notes"}))
    files = {
        "tasks": TASKS.format(commits[1]),
        "verified": json.dumps({**ROW, "base_commit": commits[3]}) + "\n",
        "milestones": json.dumps(
            {"repo_name": "acme/shop", "milestones": [{"commits": ";".join(commits[1:])}]}
        ),
        "baseline": 'print(\'{"tasks": [{"status": "clean"}]}\')',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return [f"--repos={tmp_path}", *(f"--{name}={tmp_path / name}" for name in files)]


def test_the_editor_and_the_data_sets_are_measured_against_their_targets(tmp_path, inputs):
    _, rows = benchmark(
        tmp_path, *inputs, "--only=latency,crowd,verified,commits", "--samples=2", "--crowd=3"
    )
    assert [row["detail"] for row in rows if row["value"] is None] == []
    assert [row["most"] for row in rows if row["result"]] == [50, 50, 20, 1.5, 0, 1.2, 1.2, 500, 1, 5]
    assert all((row["value"] <= row["most"]) == (row["result"] == "met") for row in rows if row["result"])
    assert len(rows[0]["samples"]) == 2
    assert rows[-2]["detail"].endswith("2 of 3 tasks flagged, and 1 refused for changing no test")
    assert rows[-1]["value"] > 0


def test_generated_tasks_have_the_needs_that_they_were_given(tmp_path):
    _, rows = benchmark(tmp_path, "--only=scaling", "--language=go", "--scale=0")
    assert [row["most"] for row in rows if row["value"] is not None] == [11, 11, 11, 1.2]


def test_work_that_was_not_done_is_not_timed(tmp_path, inputs):
    status, (peers,) = benchmark(tmp_path, *inputs, "--only=peers")
    assert (status, peers["result"]) == (2, "not measured")
    assert "specgap found none of the missing names" in peers["detail"]
