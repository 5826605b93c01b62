"""The commands, run as a user runs them."""

import gzip
import json
import os
import pty
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from specgap.rules import RULES
from support import GO_TASK, PYTHON_TASK, SPECGAP, audit, commit, gaps, git, part, run_json, write
from support import run_afresh as run

ROOT = Path(__file__).parents[1]


def test_the_full_report(tmp_path):
    done = run("check", cwd=write(tmp_path / "retry", PYTHON_TASK))
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines() == [
        "warning[hidden-name]: Tests need the keyword `max_jitter` of `retry`, which the task never names (blocks 1 test)",
        "    --> tests/test_net.py:5:18",
        "    5 |     retry(print, max_jitter=1)",
        "      |                  ^^^^^^^^^^",
        "    --> task.md:1:1",
        "    1 | Let `retry` wait a random extra time.",
        "      | ------------------------------------- the closest passage",
        "      = task: retry, used by test_net.py::test_retry",
        "      = fix: The callable `retry` in the module `net` must accept the keyword argument `max_jitter`, "
        "as `def retry(call, max_jitter=...)` (relied on by 1 required test).",
        "",
        "1 gap in 1 of 1 task",
    ]


def test_concise_and_exit_statuses(tmp_path):
    write(tmp_path / "a", GO_TASK | {"task.md": "`Drain`"})
    write(tmp_path / "b", PYTHON_TASK | {"specgap.toml": '[rules]\nhidden-name = "hint"'})
    write(tmp_path / "c", PYTHON_TASK | {"specgap.toml": "[task]\nidd = 1"})
    done = run("check", "--format", "concise", cwd=tmp_path)
    assert done.returncode == 2
    assert [line.split(" Tests")[0] for line in done.stdout.splitlines()] == [
        "a/tests/pool/pool_test.go:6:19: warning[hidden-name]",
        "b/tests/test_net.py:5:18: hint[hidden-name]",
        "c/specgap.toml:2:1: error unknown key `idd` in `task`; did you mean `id`? [c]",
        "2 gaps in 2 of 3 tasks (1 could not be audited)",
    ]
    calls = [["a"], ["b"], ["gone"], ["--min-confidence", "some"]]
    assert [run("check", *call, cwd=tmp_path).returncode for call in calls] == [1, 0, 2, 2]


def test_a_tasks_text_cannot_steer_the_terminal(tmp_path):
    done = run("check", write(tmp_path, PYTHON_TASK | {"task.md": "retry \x1b[2J [bold]x[/bold]\n"}))
    assert "retry \ufffd[2J [bold]x[/bold]" in done.stdout


def test_processes_give_the_same_report_and_a_terminal_gets_a_bar(tmp_path):
    for number in range(6):
        write(tmp_path / str(number), GO_TASK if number else GO_TASK | {"specgap.toml": "["})
    ours, theirs = pty.openpty()
    command = [*SPECGAP, "check", tmp_path, "--format", "json", "--jobs", "2"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    assert b"Auditing" in os.read(ours, 4096)
    assert json.loads(done.stdout) == run_json("check", tmp_path, "--jobs", "1")


def test_check_does_not_load_the_protocol(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "specgap", "check", write(tmp_path, GO_TASK)]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "tree_sitter" in imported
    assert "lsprotocol" not in imported


def test_fix(tmp_path):
    text = write(tmp_path, GO_TASK) / "task.md"
    preview = run("fix", "--diff", cwd=tmp_path)
    assert (preview.returncode, text.read_text()) == (1, GO_TASK["task.md"])
    assert "+## Interface addendum" in preview.stdout
    assert run("fix", cwd=tmp_path).stdout == "task.md: stated defaultSize, Drain\nChanged 1 of 1 task\n"
    assert run("check", tmp_path).returncode == 0
    assert run_json("fix", tmp_path)["tasks"] == []


def test_fix_goes_on_past_a_bad_task(tmp_path):
    write(tmp_path / "bad", {"specgap.toml": "[task]"})
    done = run("fix", write(tmp_path / "good", GO_TASK).parent)
    assert (done.returncode, "task.md" in done.stderr) == (2, True)
    assert gaps(audit(tmp_path / "good")) == []


def test_a_data_set_is_fixed_into_a_copy_or_waived_beside(tmp_path):
    repo = tmp_path / "acme/net"
    base = commit(repo, part(PYTHON_TASK, "base"))
    commit(repo, part(PYTHON_TASK, "tests"))
    row = {
        "instance_id": "n1",
        "repo": "acme/net",
        "base_commit": base,
        "problem_statement": "Wait.\r\n",
        "extra": 1.10,
    }
    row["test_patch"] = git(repo, "diff", base)
    write(tmp_path, {"rows.json": json.dumps([row, row | {"instance_id": "n2"}], indent=1)})

    def specgap(*arguments):
        return run(*arguments, "--repos", ".", cwd=tmp_path)

    assert "give --output" in specgap("fix", "rows.json").stderr
    assert "not changed in place" in specgap("fix", "rows.json", "--output", "rows.json").stderr
    write(tmp_path, {"bad.jsonl": json.dumps(row) + "\n{bad\n"})
    assert "only into a .jsonl" in specgap("fix", "bad.jsonl", "--output", "never.json").stderr
    assert not (tmp_path / "never.json").exists()
    assert "choose with --task" in specgap("waive", "max_jitter", "rows.json", "--reason", "Known.").stderr
    assert specgap("waive", "max_jitter", "rows.json", "--reason", "Known.", "--task", "n2").returncode == 0
    assert specgap("fix", "rows.json", "--output", "fixed.jsonl.gz").returncode == 0
    first, second = map(json.loads, gzip.decompress((tmp_path / "fixed.jsonl.gz").read_bytes()).splitlines())
    assert first.pop("problem_statement").startswith("Wait.\r\n\r\n## Interface addendum\r\n")
    assert (first.items() < row.items(), second) == (True, row | {"instance_id": "n2"})
    assert specgap("check", "fixed.jsonl.gz").returncode == 0


@pytest.mark.parametrize(
    "manifest",
    [None, "# Mine\r\n[task]  # kept\r\nid = 'x'", "waiver = [{ name = 'defaultSize', reason = 'r' }]\n"],
)
def test_waive(tmp_path, manifest):
    write(tmp_path, GO_TASK | ({"specgap.toml": manifest} if manifest else {}))
    reason = 'It is "obvious"\n[task] \\ from the others.'
    assert run("waive", "Pool.Drain", "--reason", reason, cwd=tmp_path).returncode == 0
    written = (tmp_path / "specgap.toml").read_bytes().decode()
    assert tomllib.loads(written)["waiver"][-1] == {
        "name": "Drain",
        "owner": "Pool",
        "module": "pool",
        "reason": reason,
    }
    assert "Drain" not in gaps(audit(tmp_path))
    assert "already waived" in run("waive", "Drain", "--reason", "again", cwd=tmp_path).stdout
    if manifest and "\r" in manifest:
        assert written.startswith(manifest)
        assert written.count("\n") == written.count("\r\n")


def test_waive_refuses(tmp_path):
    write(tmp_path, GO_TASK)
    assert "did you mean `defaultSize`?" in run("waive", "defaultSise", "--reason", "r", cwd=tmp_path).stderr
    assert "needs a reason" in run("waive", "Drain", "--reason", "", cwd=tmp_path).stderr
    assert not (tmp_path / "specgap.toml").exists()


def test_init_from_a_base_then_edit(tmp_path):
    base = commit(tmp_path, part(GO_TASK, "base"))
    assert run("init", cwd=tmp_path).returncode == 0
    table = tomllib.loads((tmp_path / "specgap.toml").read_text())["task"]
    assert (table["base"], table["change"]) == ({"repo": ".", "rev": base}, "worktree")
    commit(tmp_path, part(GO_TASK, "tests"))
    assert gaps(audit(tmp_path)) == ["Drain", "defaultSize"]


def test_init_from_a_commit(tmp_path):
    repo = tmp_path / "repo"
    commit(repo, part(GO_TASK, "base"))
    solved = commit(repo, part(GO_TASK, "solution") | part(GO_TASK, "tests"), "Add `Drain`")
    run("init", "../at-head", "--commit", "HEAD", cwd=repo)
    assert 'change = "worktree"' in (tmp_path / "at-head/specgap.toml").read_text()
    assert gaps(audit(tmp_path / "at-head")) == ["defaultSize"]
    git(repo, "checkout", "-q", "HEAD^")
    run("init", "elsewhere", "--repo", "repo", "--commit", solved, cwd=tmp_path)
    assert gaps(audit(tmp_path / "elsewhere")) == ["defaultSize"]


def test_init_never_overwrites(tmp_path):
    assert "run this in a checkout" in run("init", cwd=tmp_path).stderr
    commit(tmp_path, {"task.md": "Mine."})
    assert "has no commit `nope`" in run("init", "--base", "nope", cwd=tmp_path).stderr
    assert run_json("init", cwd=tmp_path)["created"] == [str(tmp_path / "specgap.toml")]
    write(tmp_path, {"specgap.toml": "# Mine."})
    again = run("init", cwd=tmp_path)
    assert (again.returncode, "already exists" in again.stderr) == (2, True)
    assert [(tmp_path / name).read_text() for name in ("task.md", "specgap.toml")] == ["Mine.", "# Mine."]


def test_explain(tmp_path):
    write(tmp_path, GO_TASK | {"task.md": "Add `Drain`."})
    assert run("explain", "hidden-name").stdout == RULES["hidden-name"].page
    assert [line.split()[0] for line in run("explain").stdout.splitlines()] == list(RULES)
    assert "did you mean `hidden-name`?" in run("explain", "hiden-name").stderr
    assert run("explain", "Drain", tmp_path).stdout.startswith(
        "Pool.Drain: Not a gap: it is stated in task.md, line 1."
    )
    assert run("explain", "size", tmp_path).returncode == 2


def test_the_docs_have_each_rules_page():
    docs = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert [name for name, rule in RULES.items() if rule.page not in docs] == []


def test_the_examples():
    found = {task["id"]: gaps(task) for task in run_json("check", ROOT / "examples")["tasks"]}
    arena = {task.parent.name: [] for task in ROOT.glob("examples/arena/*/task.md")}
    assert found == {
        **arena,
        "go-rate-limit": ["Remaining", "headerRetryAfter"],
        "java-parcel": ["insure"],
        "python-durations": ["clock/spans", "strict"],
        "python-stated": [],
        "rust-queue": ["Full"],
        "typescript-slug": ["maxChars"],
    }
