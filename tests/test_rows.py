"""Reading data sets that are stored as rows."""

import gzip
import json
import pickle
import sys
import tracemalloc
from random import Random

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgap
from rows import CONTAINERS, GAPS, Depot, arrow, jsonl, parquet, table, without
from specgap.audit.auditor import Auditor
from specgap.tasks.rows import looks_like_rows, read_rows
from specgap.tasks.rows.containers import csv_rows, json_rows
from specgap.tasks.rows.ids import read_ids, without_ids
from specgap.tasks.task import Origin
from specgap.trees.files import Files
from support import commit, gaps, git, rules, write


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    return Depot(tmp_path_factory.mktemp("repos"))


@pytest.fixture
def check(tmp_path, depot):
    def check(data, name="rows.jsonl", manifest=None, repos=depot.repos):
        files = {name: data if isinstance(data, bytes) else jsonl(data)}
        write(tmp_path, files | ({"specgap.toml": f"[dataset]\n{manifest}\n"} if manifest else {}))
        return specgap.check(tmp_path / name, repos=repos)["tasks"]

    return check


@pytest.mark.parametrize("name", CONTAINERS)
def test_each_container_is_found_and_read(tmp_path, depot, name):
    rows = [depot.row(), depot.row("2", problem_statement="`Drain`"), depot.row("3", base_commit="")]
    write(tmp_path, {f"data/{name}": CONTAINERS[name](rows)})
    first, second, third = specgap.check(tmp_path, repos=depot.repos)["tasks"]
    assert (first["id"], gaps(first), first["needs"][0]["blocked_tests"]) == ("depot-1", GAPS, 2)
    assert (second["id"], gaps(second)) == ("2", ["defaultSize"])
    assert "names no commit" in third["error"]
    source = pickle.loads(pickle.dumps(next(read_rows(tmp_path / "data" / name))))
    assert source.brief(Files()).text.text == rows[0]["problem_statement"]
    assert source.origin(Files()) == Origin("acme/depot", (depot.base,))


@pytest.mark.parametrize(
    ("name", "lines"),
    [("spaced.jsonl", [1, 3]), ("rows.json", [2, 14]), ("sheet.csv", [4, 7]), ("test.parquet", [None, None])],
)
def test_a_record_is_the_line_at_which_its_row_starts(tmp_path, depot, name, lines):
    rows = [depot.row(patch="", test_patch="a\nb")] * 2
    path = write(tmp_path, {name: CONTAINERS[name](rows)}) / name
    assert [row.record.span and row.record.span.line for row in read_rows(path)] == lines


def test_other_data_in_a_folder_is_left_alone(tmp_path, depot):
    others = {
        "predictions.jsonl": jsonl([{"instance_id": "a", "model_patch": "test_patch"}]),
        "dataset_info.json": json.dumps({"features": {"instance_id": {}, "test_patch": {}}}),
        "columns.json": json.dumps(["instance_id", "test_patch", "repo"]),
        "tsconfig.json": "// comment\n{}",
        "scores.csv": "instance_id,score,notes\na,1,b\n",
        "scores.parquet": parquet([{"instance_id": "a"}]),
        "empty.jsonl": "",
        "set/state.json": json.dumps({"_data_files": [{"filename": "data-0.arrow"}]}),
        "set/cache-1f.arrow": arrow([depot.row()]),
    }
    large = depot.row(patch=" " * (2 << 20))
    write(tmp_path, others | {"set/data-0.arrow": arrow([depot.row()]), "large.json": json.dumps(large)})
    assert {path.name for path in tmp_path.rglob("*") if looks_like_rows(path)} == {
        "data-0.arrow",
        "large.json",
    }


def test_pro(check, depot):
    (task,) = check([depot.pro()])
    assert (gaps(task), task["needs"][1]["blocked_tests"]) == (["Drain"], 2)
    assert gaps(check([depot.pro(interface="Name: `Drain`")])[0]) == []


def test_the_prompt_of_pro_has_its_headings(tmp_path, depot):
    (source,) = read_rows(write(tmp_path, {"pro.csv": table([depot.pro()])}) / "pro.csv")
    brief = source.brief(Files())
    assert "\n\n".join(part.text for part in (brief.text, *brief.more_text)) == (
        "# Pools\n\nEmpty them.\n\nRequirements:\n- Add:\ndefaultSize\n\n"
        "New interfaces introduced:\nNo new interfaces are introduced"
    )


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.jsonl.gz", "test.parquet"])
def test_the_manifest_chooses_the_text(check, depot, name):
    data = CONTAINERS[name]([depot.pro(notes="`Drain`")])
    assert gaps(check(data, name, 'text = ["problem_statement"]')[0]) == GAPS
    assert gaps(check(data, name, 'text = ["problem_statement", "notes"]')[0]) == ["defaultSize"]
    assert "did you mean `notes`?" in check(data, name, 'text = ["note"]')[0]["error"]


def test_pro_takes_its_tests_from_the_commit_that_its_command_names(check, depot):
    def row(revision, path="pool/pool_test.go", **changes):
        return depot.pro(before_repo_set_cmd=f"git checkout {revision} -- {path}", **changes)

    absent = "0" * 40
    renamed = depot.test_patch.replace("p.Drain(0)", "p.Flush(0)")
    stray = depot.test_patch + renamed.replace("pool_test", "other_test")
    *good, bad = check(
        [
            row(depot.fixed, test_patch=renamed),
            row(depot.fixed, "'pool/pool_test.go'", test_patch=""),
            row(absent, test_patch=stray),
            row(absent, test_patch=""),
        ]
    )
    assert [(gaps(task), task["findings"]) for task in good] == [(["Drain"], [])] * 3
    assert f"from the commit `{absent}`" in bad["error"]


def test_a_row_that_scores_only_the_tests_of_its_base(check, depot):
    row = depot.row(test_patch="")
    listed, unlisted = check([row, without(row, "FAIL_TO_PASS", "PASS_TO_PASS")])
    assert (gaps(listed), rules(listed)) == ([], ["no-tests"])
    assert "`test_patch` changes no file" in unlisted["error"]


def test_rebench_shows_its_interface_and_not_its_pull_request(check, depot):
    row = depot.row(interface="Method: `Drain`", pr_description="defaultSize", created_at=1609298073000)
    with_it, with_none = check([row, row | {"interface": float("nan")}])
    assert (gaps(with_it), gaps(with_none)) == (["defaultSize"], GAPS)


def test_the_pull_requests_of_swe_evo_are_not_text(check, depot):
    row = depot.row(FAIL_TO_PASS=["TestDrain"], PRs=[{"pr_title": "`Drain`", "test_patch": "defaultSize"}])
    assert gaps(check(json.dumps(row, indent=4).encode(), "depot.json")[0]) == GAPS


@pytest.mark.parametrize("name", ["rows.jsonl", "test.parquet"])
def test_the_text_of_multi_swe_bench_is_its_issues(check, depot, name):
    other = depot.multi(number=8, p2p_tests={"TestZero": {"run": "PASS", "test": "FAIL", "fix": "PASS"}})
    tasks = check(CONTAINERS[name]([depot.multi(), other]), name)
    assert [(task["id"], gaps(task), task["needs"][1]["blocked_tests"]) for task in tasks] == [
        ("acme__depot-7", ["Drain"], 1),
        ("acme__depot-8", ["Drain"], 2),
    ]


def test_a_file_of_both_patches_is_as_the_harness_leaves_it(tmp_path):
    repo, middle = tmp_path / "acme/net", "\n" * 10
    base = commit(repo, {"tests/util.py": f"A = 1{middle}B = 1\n"})
    patches = [
        git(write(repo, {"tests/util.py": text}), "diff")
        for text in (f"A = 2{middle}B = 1\n", f"A = 1{middle}B = 2\n")
    ]
    row = {"repo": "acme/net", "base_commit": base, "problem_statement": "", "test_patch": patches[1]}
    rows = [row | {"patch": patches[0]}, row | {"fix_patch": patches[0]}]
    reset, both = (
        source.code(Files(), tmp_path)
        for source in read_rows(write(tmp_path, {"rows.jsonl": jsonl(rows)}) / "rows.jsonl")
    )
    assert reset.after.read("tests/util.py").split() == b"A = 1 B = 2".split()
    assert both.after.read("tests/util.py").split() == b"A = 2 B = 2".split()
    assert both.before.read("tests/util.py").split() == b"A = 1 B = 2".split()


def test_the_manifest_gives_what_the_rows_leave_out(check, depot, tmp_path):
    bare, moved = without(depot.row(), "repo"), depot.row(repo="acme/web")
    assert 'add `repo = "owner/name"` under `[dataset]`' in check([bare])[0]["error"]
    assert 'add `repos."acme/depot" = ' in check([depot.row(base_commit="0" * 40)])[0]["error"]
    assert 'add `text = ["name"]`' in check([without(depot.row(), "problem_statement")])[0]["error"]
    assert gaps(check([bare], manifest=f"repo = {json.dumps(str(depot.path))}", repos=None)[0]) == GAPS

    manifest = 'repo = "acme/depot"\nrepos."acme/web" = "acme/depot"\nrepos."acme/depot" = "acme/old"'
    assert [gaps(task) for task in check([bare, moved, depot.row()], manifest=manifest)] == [GAPS] * 3
    origins = [row.origin(Files()).name for row in read_rows(tmp_path / "rows.jsonl")]
    assert origins == ["acme/depot", "acme/depot", "acme/old"]


@pytest.mark.parametrize(
    ("stored", "ids"),
    [
        (None, []),
        ("", []),
        ('["a", "b\\u00e9"]', ["a", "bé"]),
        ("['a', \"it's\", 'x\\n[1]']", ["a", "it's", "x\n[1]"]),
        ("['a' 'b'\n 'c']", ["a", "b", "c"]),
        ({"a": {}, "b": None}, ["a"]),
        ("['a' ... 'z']", None),
        ("[__import__('os').getpid()]", None),
        ("a, b", None),
        ([1], None),
    ],
)
def test_lists_of_ids(stored, ids):
    assert read_ids(stored) == ids


@given(st.lists(st.text("ab'\"\\,] é\n", min_size=1), min_size=1), st.data())
def test_a_list_that_loses_ids_is_spelled_as_before(ids, data):
    dropped = data.draw(st.sets(st.sampled_from(ids)))
    kept = [test for test in ids if test not in dropped]
    for spell in (list, repr, json.dumps, lambda tests: json.dumps(tests, indent=1, ensure_ascii=False)):
        assert without_ids(spell(ids), dropped) == spell(kept)


def test_a_bad_row_is_one_failed_task(check, depot):
    good = json.dumps(depot.row()).encode()
    lines = [b"{cut", b"[1]", good.replace(b"Pools", b"\xff"), b"[" * 100_000, b'{"test_patch": 1}', good]
    *bad, last = check(b"\n".join(lines))
    causes = ["malformed JSON", "no JSON object", "not UTF-8", "nested deeper", "missing required"]
    for line, (task, cause) in enumerate(zip(bad, causes, strict=True), 1):
        assert task["id"] == f"rows.jsonl:{line}"
        assert cause in task["error"]
    assert gaps(last) == GAPS

    wrong, number, last = check(b'[{"a": oops}, 7, %b]' % good, "rows.json")
    assert ("malformed" in wrong["error"], "row 2: not a row" in number["error"], gaps(last)) == (
        True,
        True,
        GAPS,
    )

    sheet = table([depot.row(), depot.row(extra="x"), depot.row(patch="x" * 32767), depot.row()])
    first, wide, cut, last, short, unclosed = check(sheet + b'Total,4\r\na,b,c,d,"e', "rows.csv")
    assert (gaps(first), gaps(last)) == (GAPS, GAPS)
    assert "has 11 cells" in wide["error"]
    assert "`patch` was cut" in cut["error"]
    assert "only 2 of" in short["error"]
    assert "a quote may be missing" in unclosed["error"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", '{"test_patch": ""}'.encode("utf-16"), "UTF-16"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.parquet", b"PAR1 cut short", "not valid Parquet"),
        ("a.parquet", b"<html>", "neither Parquet"),
        ("a.arrow", b"\xff\xff\xff\xff\x08\0\0\0garbage!", "a.arrow: "),
        ("a.csv", b"id,text,tests\n", "a header with the column `test_patch`"),
    ],
)
def test_a_file_that_is_no_data_set_says_why(check, name, data, cause):
    (task,) = check(data, name)
    assert cause in task["error"]


def test_parquet_without_its_extra(tmp_path, depot, monkeypatch):
    write(tmp_path, {"test.parquet": parquet([depot.row()]), "other.parquet": parquet([{"a": 1}])})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    (task,) = specgap.check(tmp_path)["tasks"]
    assert "pip install '.[parquet]'" in task["error"]


def test_strings_that_parquet_holds_as_bytes(check, depot):
    row = depot.row()
    data = parquet(pa.table({name: [value.encode()] for name, value in row.items()}))
    (task,) = check(data, "test.parquet")
    assert (task["id"], gaps(task)) == ("depot-1", GAPS)


def test_the_rows_before_a_break_are_audited(check, depot):
    first, rest = check(json.dumps([depot.row()]).encode()[:-1], "rows.json")
    assert (gaps(first), "ends before its array does" in rest["error"]) == (GAPS, True)
    noise = Random(0).randbytes(1 << 20).hex()
    first, rest = check(gzip.compress(jsonl([depot.row(), depot.row(notes=noise)]))[:-99], "rows.jsonl.gz")
    assert (gaps(first), "cannot be read" in rest["error"]) == (GAPS, True)


@pytest.mark.parametrize("name", ["rows.jsonl.gz", "rows.json", "rows.csv"])
def test_the_limit_on_a_row(check, depot, monkeypatch, name):
    for module in (json_rows, csv_rows):
        monkeypatch.setattr(module, "MAX_ROW_BYTES", 5000)
    first, rest = check(CONTAINERS[name]([depot.row(), depot.row(patch="x\n" * 5000), depot.row()]), name)
    assert (gaps(first), "larger than the limit" in rest["error"]) == (GAPS, True)


def test_the_limit_on_rows_that_are_no_tasks(tmp_path, depot):
    data = (b"not a row\n" * 999 + jsonl([depot.row()])) * 2 + b"{}\n" * 100_000
    for name in ("rows.jsonl", "rows.json"):
        *rows, rest = read_rows(write(tmp_path, {name: data}) / name)
        assert (len(rows), b"were no tasks" in rest.data) == (3000, True)


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_rows_may_straddle_what_is_read_at_a_time(tmp_path, monkeypatch, size):
    monkeypatch.setattr(json_rows, "CHUNK_BYTES", size)
    rows = [{"instance_id": f'{n}\\"}}]', "nested": [{"é": "\\"}] * n} for n in range(6)]
    path = (
        write(tmp_path, {"rows.json": json.dumps(rows, indent=1, ensure_ascii=False).encode()}) / "rows.json"
    )
    assert [json.loads(row.data) for row in read_rows(path)] == rows


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "rows.csv", "rows.jsonl.gz", "test.parquet"])
def test_neither_the_file_nor_its_other_fields_are_held(tmp_path, depot, name):
    rows = [depot.row(hints_text=Random(n).randbytes(50_000).hex()) for n in range(200)]
    path = write(tmp_path, {name: CONTAINERS[name](rows)}) / name
    tracemalloc.start()
    sources = list(read_rows(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(sources), peak < 8 << 20, len(pickle.dumps(sources[-1])) < 2000) == (200, True, True)


def test_a_file_that_changes_under_the_audit(tmp_path, depot):
    path = write(tmp_path, {"rows.jsonl": jsonl([depot.row()])}) / "rows.jsonl"
    (source,) = read_rows(path)
    path.write_bytes(jsonl([depot.row("depot-2")]))
    assert "changed while" in str(Auditor(source, depot.repos).run().errors[0])
