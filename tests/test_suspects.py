"""Run results joined to an audit: `suspect-test`, and how often a gap's tests failed."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from specgap.audit.auditor import Auditor
from specgap.audit.declarations import declarations
from specgap.cli import commands
from specgap.lsp.hover import _card
from specgap.scores import record, shelf
from specgap.tasks.folder import FolderTask
from support import PYTHON_TASK, audit, write
from workspaces import Driven

BENCHMARK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "rescore.py"))
NAMES = ["retry", "a", "b", "wrong", "never"]
TASK = PYTHON_TASK | {
    "tests/test_net.py": PYTHON_TASK["tests/test_net.py"]
    + "".join(f"def test_{name}(): pass\n" for name in NAMES[1:]),
    "specgap.toml": '[task]\n[scores]\nresults = ["runs.csv"]\n',
}


def results(runs, strong="01100", weak="00010"):
    rows = (f"r{run},{','.join(strong if run % 2 else weak)}\n" for run in range(runs))
    return {"runs.csv": f"run,{','.join(f'test_{name}' for name in NAMES)}\n" + "".join(rows)}


def marks(task):
    return {found["place"]["line"]: (found["severity"], found["message"]) for found in task["findings"]}


def test_suspects_are_marked_where_they_are_declared(tmp_path):
    task = audit(write(tmp_path, TASK | results(24)))
    assert marks(task) == {
        4: ("hint", "None of 24 runs passes `test_retry`; the gap `retry(max_jitter=)` may explain it"),
        8: (
            "warning",
            "`test_wrong` ranks solvers backwards: the 12 of 24 runs that pass it do worse on the other tests, with a LOO-AUC of 0.00",
        ),
        9: ("warning", "None of 24 runs passes `test_never`"),
    }
    assert task["needs"][0]["failures"] == {
        "failed_runs": 24,
        "runs": 24,
        "failed_results": 24,
        "results": 24,
    }
    assert task["results"] == {"runs": 24, "tests": 5, "unmatched_ids": 0, "missing_results": 0}


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        (results(7), []),
        (results(9), ["hint"] * 2),
        (results(24, "00000", "00000"), ["hint"] * 5),
        (results(24, "1111?", "1000?"), []),
        (
            results(24, "1111?", "1000?") | {"specgap.toml": TASK["specgap.toml"] + 'missing = "fail"'},
            ["warning"],
        ),
        (results(24) | {"specgap.toml": TASK["specgap.toml"] + '[rules]\nsuspect-test = "off"'}, []),
    ],
)
def test_a_warning_takes_enough_evidence(tmp_path, files, severities):
    assert [found["severity"] for found in audit(write(tmp_path, TASK | files))["findings"]] == severities


def test_sound_tests_are_seldom_called_backwards():
    assert BENCHMARK["suspect_rates"](50, 20, 0, 100)[0] <= 0.02
    assert BENCHMARK["suspect_rates"](50, 20, 2, 20)[2] >= 0.8


def test_results_that_are_of_no_use_are_said_to_be(tmp_path):
    assert "were not used" in marks(audit(write(tmp_path, TASK)))[3][1]
    task = audit(write(tmp_path, {"runs.csv": "run,test_other\na,1\n"}))
    assert "names a test (the first is `test_other`)" in marks(task)[3][1]


def test_check_takes_results_and_a_baseline_outlasts_more_runs(tmp_path):
    task, runs, saved = (
        write(tmp_path / "task", TASK | {"specgap.toml": ""}),
        tmp_path / "runs.csv",
        tmp_path / "a.json",
    )

    def check(*arguments):
        return CliRunner().invoke(commands, list(map(str, ("check", task, "--results", runs, *arguments))))

    write(tmp_path, results(24))
    page = check("--format", "html", "--also", "json", saved).stdout
    assert "24 runs by 5 tests, 1 blocked, 3 suspect" in page and "Its tests failed in 24 of 24 runs" in page
    assert len(json.loads(saved.read_text())["tasks"][0]["findings"]) == 3
    write(tmp_path, results(30))
    assert check("--baseline", saved).exit_code == 0


def test_the_editor_follows_the_results_and_a_keystroke_reads_nothing(tmp_path, monkeypatch):
    home = write(tmp_path / "task", TASK | {"specgap.toml": TASK["specgap.toml"].replace("runs", "../runs")})
    workspace, runs = Driven(home), write(tmp_path, results(24)) / "runs.csv"

    def after(*changed, buffers=None):
        assert workspace.catch_up(buffers or {}, changed) == ["task"]
        return workspace.reports[0]

    report = after()
    assert runs in workspace.workspace.readers
    assert "Its tests failed in 24 of 24 runs (24 of 24 results)." in _card(report, report.gaps[0])
    with monkeypatch.context() as patch:
        for module, name in ((shelf, "read_results"), (record, "outcomes_of"), (record, "declarations")):
            patch.setattr(module, name, lambda *_, **__: 1 / 0)
        stated = after(home / "task.md", buffers={home / "task.md": "Add `max_jitter` to `retry`."})
    assert [found.severity for found in stated.findings] == ["warning"] * 3
    write(tmp_path, results(24, "11111", "10001"))
    assert after(runs).findings == ()


def test_a_task_without_results_loads_no_numpy(tmp_path):
    script = "import specgap, specgap.cli, specgap.lsp.desk, specgap.report.html, sys; specgap.check(sys.argv[1]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, write(tmp_path, PYTHON_TASK)]).returncode == 0


SOURCES = {
    "test_a.py": "class TestA:\n    def test_x(self): pass\nclass TestB:\n    @mark\n    def test_x(self): pass\nclass TestC(Base): pass\n",
    "a_test.go": 'package a\nimport "testing"\nfunc TestX(t *testing.T) {}\nfunc TestXY(t *testing.T) { TestX(t) }\n',
    "a.test.ts": "describe('one', () => {\n  it('adds up', () => {})\n})\ndescribe('two', () => {\n  it('up', () => {})\n  it('adds up', () => {})\n})\n",
    "tests/a.rs": "mod one {\n  #[test] fn adds() {}\n}\nmod two {\n  #[test] fn adds() {}\n}\n",
    "src/test/java/ATest.java": "class ATest {\n  @Test void adds() {}\n  @Nested class In {\n    @Test void adds() {}\n  }\n}\n",
}


@pytest.mark.parametrize(
    ("path", "lines"), list(zip(SOURCES, ([2, 5], [3, 4], [2, 6, 5], [2, 5], [2, 4]), strict=True))
)
def test_declarations(tmp_path, path, lines):
    files = {"task.md": "", "base/Cargo.toml": '[package]\nname = "a"\n', f"tests/{path}": SOURCES[path]}
    auditor = Auditor(FolderTask(write(tmp_path, files)))
    tests = [test for unit in auditor.run().roster.units for test in unit.tests if test.declared]
    assert [span.line for span in declarations(auditor.tests, tests).values()] == lines
