"""Reading run results."""

import gzip
import json
import tracemalloc

import pytest

from specgap.model import SpecgapError
from specgap.scores.results import read_results, reports, tally
from specgap.scores.results.json_matrix import as_line
from support import write

CLEAN = "candidate,a,b,c\nx,1,0,1\ny,0,,1\n"


def rows(matrix):
    cells = [
        "".join("?" if not known else "01"[int(passed)] for passed, known in zip(*row, strict=True))
        for row in zip(matrix.passed, matrix.known, strict=True)
    ]
    return dict(zip(matrix.candidates, cells, strict=True))


def read(folder, files, missing="unknown"):
    """One file is named, and several are found in their folder."""
    write(folder, files)
    return read_results([folder / next(iter(files)) if len(files) == 1 else folder], missing)


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        ",a,b,c\nx,TRUE,false,Pass\ny,FAIL,n/a,yes\n",
        "Run;a;b;c\nx;1,0;0,0;1,00\ny;0,0;;1,0\n",
        "candidate, a, b, c\nx, 1.0, 0.0, 1E+00\ny, 0 , NaN, 1\n",
        "Results, so far;;;;\n;;;;\ncandidate;a;b;c;;\nx;1;0;1;;\n;;;;;\ny;0;;1;;\n\n",
        "Week 3\nExported,2026-01-01\n\n" + CLEAN,
        ",,,,\n,solver,a,b,c\n,x,1,0,1\n,y,0,,1\n",
        ",candidate,a,b,c\n0,x,1,0,1\n1,y,0,,1\n",
        ",model,a,b,c\n0,x,1,0,1\n1,y,0,,1\n",
        "a,b,c,candidate\n1,0,1,x\n0,,1,y\n",
        "candidate,a,b,c\nx,1,0,1\ncandidate,a,b,c\ny,0,,1\n",
        "Title\nRun ID;Test Name;Status;Seconds\nx;a;passed;3\nx;b;failed;1\nx;c;OK;2\ny;a;error;1\ny;c;PASS;1\n",
    ],
)
def test_a_table_reads_alike_however_it_is_saved(tmp_path, text):
    (matrix,) = read(tmp_path, {"m.csv": text.encode()})
    assert (matrix.id, matrix.tests, rows(matrix)) == ("m", ("a", "b", "c"), {"x": "101", "y": "0?1"})


@pytest.mark.parametrize(
    ("text", "tests", "expected"),
    [
        ("1,0\n0,1\n", "0 1", {"0": "10", "1": "01"}),
        ("a,b\n1,0\n0,1\n", "a b", {"0": "10", "1": "01"}),
        ("x,1,0\ny,0,1\n", "0 1", {"x": "10", "y": "01"}),
        (",0,1\n0,1,0\n1,1,1\n", "0 1", {"0": "10", "1": "11"}),
        ("0,1,2\n1,0,0\n", "0 1 2", {"0": "100"}),
        ("candidate\nx\ny\n", "", {"x": "", "y": ""}),
        ("model,run,task,resolved\nm,1,t,1\nm,2,t,0\nm,1,u,0\n", "t u", {"m/1": "10", "m/2": "0?"}),
    ],
)
def test_ids_and_headers_are_optional(tmp_path, text, tests, expected):
    (matrix,) = read(tmp_path, {"m.csv": text})
    assert (list(matrix.tests), rows(matrix)) == (tests.split(), expected)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", "", "m.csv: is empty, so it has no candidates"),
        ("m.csv", "candidate,a\n", "m.csv:1: has no candidates"),
        ("m.csv", CLEAN + "z,1\n", "m.csv:4: is ragged: 2 cells"),
        ("m.csv", "candidate,a\nx,1,0\ny,1,1\n", "m.csv:2: is ragged: 3 cells"),
        ("m.csv", CLEAN + "z,1,0.5,1\n", "m.csv:4: column 3 (`b`) is `0.5`"),
        ("m.csv", "a,b\n1,0\n2,1\n", "m.csv:3: column 1 (`a`) is `2`"),
        ("m.csv", CLEAN + "x,1,1,1\n", "m.csv:4: the candidate `x` is repeated"),
        ("m.csv", "candidate,a,a\nx,1,0\n", "m.csv:1: `a` is repeated, in columns 2 and 3"),
        ("m.csv", "candidate,a,,b\nx,1,1,0\n", "m.csv:2: column 3 has a value, but no name"),
        ("m.csv", "run,test,passed\nx,a,1\nx,a,1\n", "m.csv:3: the result of `x` for `a` is repeated"),
        ("m.csv", "test,x,y\na,1,0\n", "m.csv:1: has a row for each test"),
        ("m.csv", "candidate,a,label\nx,1,1\ny,0,\n", "`y` has no label"),
        ("m.csv", 'candidate,a\n"x,1\ny,0\n', "m.csv:2: malformed CSV"),
        ("m.csv", b"candidate,a\n\xe9,1\n", "m.csv:2: is not UTF-8"),
        ("m.csv", CLEAN.encode("utf-16"), "m.csv: is UTF-16"),
        ("m.jsonl", lines({"task": "t", "matrix": []}), "m.jsonl:1: `t` has no candidates"),
        ("m.jsonl", lines({"matrix": ["10", "1"]}), "m.jsonl:1: is ragged: `matrix[1]` has 1 values"),
        ("m.jsonl", lines({"matrix": ["10", "12"]}), "`matrix[1]` has `2` at character 2"),
        ("m.jsonl", lines({"matrix": [[1, 0.5]]}), "item 2 of `matrix[0]` is `0.5`"),
        ("m.jsonl", lines({"matrix": ["10"], "tests": ["a", "a"]}), "the test `a` is repeated"),
        ("m.jsonl", lines({"matrix": ["1", "0"], "labels": "1"}), "`labels` has 1 values"),
        ("m.jsonl", lines({"matrix": ["1"], "no_report": [-1]}), "`no_report` has `-1`"),
        ("m.jsonl", lines(*[{"task": "t", "matrix": ["1"]}] * 2), "m.jsonl:2: the task `t` is repeated"),
        (
            "m.jsonl",
            lines({"run": "x", "test": "a", "passed": 1}, {"run": "x", "passed": 1}),
            ":2: the test has no id",
        ),
        ("m.json", '{"a": 1}', "m.json: holds no run results"),
        ("m.json", '{"resolved_ids": [1]}', "m.json: is not as SWE-bench writes it"),
        ("m.xml", "<testsuite>\n<testcase", "m.xml:2: malformed XML"),
    ],
)
def test_an_error_names_its_place(tmp_path, name, text, message):
    with pytest.raises(SpecgapError) as error:
        read(tmp_path, {name: text})
    assert message in str(error.value)


def test_a_matrix_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "MAX_CELLS", 5)
    with pytest.raises(SpecgapError, match=r"m.csv:3: `m` is larger than the limit"):
        read(tmp_path, {"m.csv": CLEAN})


CASES = '<testsuite><testcase name="a"/><testcase name="b"/>'


@pytest.mark.parametrize(
    ("limit", "name", "text", "message"),
    [
        ("MAX_BYTES", "m.csv", CLEAN, "m.csv: holds more than the limit"),
        ("MAX_BYTES", "m.jsonl", '{"matrix": ["10"]}', "m.jsonl: holds more than the limit"),
        ("MAX_BYTES", "m.xml", CASES, "m.xml: holds more than the limit"),
        ("spreadsheet.MAX_COLUMNS", "m.csv", CLEAN, "m.csv:1: has more than the limit of 1 columns"),
        ("tally.MAX_TASKS", "m.csv", "task,test,passed\nt,a,1\nu,a,1\n", "m.csv:3: .* limit of 1 tasks"),
        ("reports.MAX_IDS", "m.xml", CASES, "m.xml: has more than the limit of 1 tests"),
        ("reports.MAX_NESTING", "m.xml", CASES, "m.xml: is nested deeper than the limit"),
    ],
)
def test_results_past_a_limit_are_refused_before_their_end(tmp_path, monkeypatch, limit, name, text, message):
    monkeypatch.setattr(f"specgap.scores.results.{limit}", 1)
    with pytest.raises(SpecgapError, match=message):
        read(tmp_path, {name: text})


def test_the_limit_is_on_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr("specgap.scores.results.MAX_BYTES", 1000)
    (file := tmp_path / "m.csv.gz").write_bytes(gzip.compress(CLEAN.encode() + b"\n" * 1000))
    with pytest.raises(SpecgapError, match="holds more than the limit"):
        read_results([file])


def test_a_junit_report_is_not_held_in_memory(tmp_path):
    case = '<testcase name="a">{}</testcase>'
    text = f"<testsuite>{case.format('<failure/><x/>' * 15_000)}{case.format('') * 15_000}</testsuite>"
    (file := tmp_path / "m.xml").write_text(text)
    source, found = tally.Source(file, "m", "run", "task"), tally.Tally()
    tracemalloc.start()
    reports.read_junit(source, found)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows(found.matrices("unknown")[0]) == {"run": "0"}
    assert peak < 2 << 20


def test_a_missing_result_is_a_failure_only_on_request(tmp_path):
    stored = {
        "task": "t",
        "matrix": ["11", "00", "1?"],
        "no_report": [1],
        "labels": "101",
        "test_valid": "10",
    }
    files = {"m.jsonl.gz": gzip.compress(lines(stored).encode())}
    (unknown,), (failed,) = read(tmp_path, files), read(tmp_path, files, "fail")
    assert (list(rows(unknown).values()), unknown.assumed) == (["11", "??", "1?"], 0)
    assert (list(rows(failed).values()), failed.assumed) == (["11", "00", "10"], 3)
    (again,) = read(tmp_path, {"saved.jsonl": as_line(unknown)})
    assert (rows(again), again.labels.tolist(), again.valid.tolist()) == (rows(unknown), [1, 0, 1], [1, 0])


def test_one_result_a_line(tmp_path):
    results = [("t", "x", "a", True), ("u", "x", "a", None), ("t", "y", "b", "failed")]
    text = lines(*(dict(zip(("task", "candidate", "test", "passed"), each, strict=True)) for each in results))
    assert [(each.id, rows(each)) for each in read(tmp_path, {"m.jsonl": text})] == [
        ("t", {"x": "1?", "y": "?0"}),
        ("u", {"x": "?"}),
    ]


@pytest.mark.parametrize(
    "text", ["test,passed\na,1\nb,0\n", "task,test,pass\nt,a,1\nt,b,0\n", "instance_id,resolved\na,1\nb,0\n"]
)
def test_a_heading_that_is_spelt_like_a_result(tmp_path, text):
    (matrix,) = read(tmp_path, {"ann.csv": text})
    assert (matrix.tests, rows(matrix)) == (("a", "b"), {"ann": "10"})


def test_junit_reports_are_runs_by_file_or_folder(tmp_path):
    def suite(name, body=""):
        return f'<testsuites><testsuite><testcase classname="C" name="{name}">{body}</testcase></testsuite></testsuites>'

    files = {
        "one/TEST-a.xml": suite("a"),
        "one/TEST-b.xml": suite("b", "<error/>"),
        "one/pom.xml": "<project/>",
        "one/notes.txt": "run".encode("utf-16"),
        "three.xml": "",
        "two.xml": suite("a", "<skipped/>"),
    }
    (matrix,) = read(tmp_path / "task", files)
    assert (matrix.id, matrix.tests) == ("task", ("C.a", "C.b"))
    assert rows(matrix) == {"one": "10", "three": "??", "two": "??"}


def test_a_go_test_that_never_ends_fails_with_its_package(tmp_path):
    def events(*pairs):
        return lines(*({"Action": action, "Package": "m", "Test": test} for action, test in pairs))

    start = (("run", "TestA"), ("pass", "TestA"), ("run", "TestP"), ("pause", "TestP"), ("run", "TestHang"))
    files = {"cut.json": events(*start), "hung.log": "go: downloading x\n" + events(*start, ("fail", ""))}
    (matrix,) = read(tmp_path, files)
    assert (matrix.tests, rows(matrix)) == (
        ("m.TestA", "m.TestP", "m.TestHang"),
        {"cut": "1??", "hung": "1?0"},
    )


def test_a_go_run_that_prints_no_event_is_still_a_run(tmp_path):
    files = {
        "built.json": lines({"Action": "pass", "Package": "m", "Test": "TestA"}),
        "killed.json": "",
        "unbuilt.json": "# m\n./a_test.go:5:2: undefined: x\nFAIL\tm [build failed]\n",
        "stderr.log": "",
    }
    (matrix,) = read(tmp_path, files)
    assert rows(matrix) == {"built": "1", "killed": "?", "unbuilt": "?"}
    (matrix,) = read_results([tmp_path / "built.json", tmp_path / "unbuilt.json"], "fail")
    assert rows(matrix) == {"built": "1", "unbuilt": "0"}


def test_swe_bench_reports_give_tests_and_labels(tmp_path):
    def report(task, passed, failed):
        status = {"FAIL_TO_PASS": {"success": passed, "failure": failed}, "FAIL_TO_FAIL": {"failure": ["z"]}}
        return json.dumps({task: {"resolved": not failed, "tests_status": status}}, indent=4)

    logs = "logs/run_evaluation"
    files = {
        f"{logs}/r1/big/p-1/report.json": report("p-1", ["a", "b"], []),
        f"{logs}/r1/big/p-1/test_output.txt": '{"Action":"pass","Package":"m","Test":"TestA"}\n',
        f"{logs}/r1/big/p-2/report.json": report("p-2", [], ["c"]),
        f"{logs}/r2/small/p-1/report.json": report("p-1", ["b"], ["a"]),
        "small.r2.json": json.dumps({"resolved_ids": [], "unresolved_ids": ["p-1"], "error_ids": ["p-2"]}),
    }
    assert [(each.id, rows(each), each.labels.tolist()) for each in read(tmp_path, files)] == [
        ("p-1", {"big.r1": "11", "small.r2": "01"}, [True, False]),
        ("p-2", {"big.r1": "0", "small.r2": "?"}, [False, False]),
    ]


def test_a_patch_that_does_not_apply_has_a_verdict_and_a_broken_harness_has_none(tmp_path):
    files = {
        "a/p-1/report.json": '{"p-1": {"resolved": true, "tests_status": {"PASS_TO_PASS": {"success": ["t"]}}}}',
        "b/p-1/report.json": '{"p-1": {"resolved": false, "patch_successfully_applied": false}}',
        "c/p-1/report.json": '{"p-1": {"resolved": false, "infra_failure": true}}',
    }
    (matrix,) = read(tmp_path, files)
    assert (rows(matrix), matrix.judged.tolist()) == ({"a": "1", "b": "?", "c": "?"}, [True, True, False])


def test_swe_bench_summaries_make_a_leaderboard(tmp_path):
    harness = {
        "resolved_ids": ["a"],
        "unresolved_ids": ["b", "c"],
        "infra_failure_ids": ["c"],
        "empty_patch_ids": ["d"],
    }
    files = {
        "m.r.json": json.dumps(harness),
        "team/results/results.json": '{"resolved": ["b"], "no_logs": ["d"]}',
    }
    (matrix,) = read(tmp_path, files)
    assert (matrix.id, matrix.tests) == ("leaderboard", ("a", "b", "c", "d"))
    assert rows(matrix) == {"m.r": "10?0", "team": "010?"}


def trial(task, reward, **more):
    verdict = None if reward is None else {"rewards": {"reward": reward}}
    return json.dumps({"task_name": task, "agent_info": {"name": "bot"}, "verifier_result": verdict, **more})


def test_harbor_jobs_give_rewards(tmp_path):
    files = {
        "one/result.json": '{"n_total_trials": 3}',
        "one/a__x/result.json": trial("org/a", 1.0, started_at="2"),
        "one/a__x/agent/table.csv": "not,results\n",
        "one/a__y/result.json": trial("org/a", 0.5, started_at="1"),
        "one/b__x/result.json": trial("org/b", 0, reward_valid=False),
        "two/a__x/result.json": trial("org/a", None),
        "two/b__x/result.json": trial("org/b", 1),
    }
    (matrix,) = read(tmp_path, files)
    assert (matrix.tests, rows(matrix)) == (("a", "b"), {"one#1": "0?", "one#2": "1?", "two": "?1"})


def test_harbor_jobs_give_tests_if_the_verifier_reports_them(tmp_path):
    tests = [{"name": "[f2p] m.TestA", "status": "failed"}, {"name": "[p2p] m.TestB", "status": "passed"}]
    files = {
        "one/a__x/result.json": trial("a", 0),
        "one/a__x/verifier/ctrf.json": json.dumps({"results": {"tests": tests}}),
        "two/a__x/result.json": trial("a", -1),
    }
    (matrix,) = read(tmp_path, files)
    assert (matrix.id, matrix.tests, rows(matrix)) == (
        "a",
        ("m.TestA", "m.TestB"),
        {"one": "01", "two": "??"},
    )
