"""Repaired copies of data sets and folders, and dropping blocked tests."""

import datetime
import decimal
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import specgap
from rows import CONTAINERS, GAPS, Depot, arrow, jsonl, parquet, table, without
from specgap.cli import commands
from specgap.model import SpecgapError
from specgap.repair.copies import destination
from specgap.tasks.rows import read_rows
from specgap.trees.files import Files
from support import GO_TASK, commit, gaps, git, write

SCORED = {"specgap.toml": '[task]\nscored = "scored.txt"\n', "scored.txt": "TestDrain\nTestZero\n"}


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    return Depot(tmp_path_factory.mktemp("repos"))


@pytest.fixture
def fix(tmp_path, depot, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPECGAP_REPOS", str(depot.repos))
    return lambda *arguments: CliRunner().invoke(commands, ["fix", *arguments], catch_exceptions=False)


def statuses(path):
    return [task["status"] for task in specgap.check(path)["tasks"]]


def texts(path):
    return [row.brief(Files()).text.text for row in read_rows(path)]


def content(data):
    if data.startswith(b"PAR1"):
        return pq.read_table(pa.BufferReader(data)).to_pylist()
    if data.startswith((b"ARROW1", b"\xff")):
        is_file = data.startswith(b"ARROW1")
        rows = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(data).read_all()
        return is_file, rows.schema.metadata, rows.to_batches()
    # A cell of a CSV file keeps its quotes when it no longer needs them.
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).replace(b'"[]"', b"[]")


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_copy_differs_in_its_texts_alone(tmp_path, depot, fix, name):
    rows = [
        depot.row("1", problem_statement="`Drain` defaultSize"),
        depot.row("2"),
        depot.row("3", problem_statement=""),
    ]
    write(tmp_path, {name: CONTAINERS[name](rows)})
    assert "Changed 2 of 3 tasks" in fix(name, "--output", f"out/{name}").output
    copy = tmp_path / "out" / name
    assert statuses(copy) == ["clean"] * 3
    new = texts(copy)
    assert new[1].startswith(f"{rows[1]['problem_statement']}\r\n## Interface addendum\r\n")
    expected = [row | {"problem_statement": text} for row, text in zip(rows, new, strict=True)]
    assert content(copy.read_bytes()) == content(CONTAINERS[name](expected))
    assert "Nothing to write" in fix(f"out/{name}", "--output", f"again/{name}").output
    assert content((tmp_path / "again" / name).read_bytes()) == content(copy.read_bytes())


@pytest.mark.parametrize("name", CONTAINERS)
def test_waiving_drops_the_blocked_tests_alone(tmp_path, depot, fix, name):
    write(tmp_path, {name: CONTAINERS[name]([depot.row()])})
    assert fix(name, "--waive", "--output", f"out/{name}").exit_code == 0
    expected = [depot.row(FAIL_TO_PASS="[]", PASS_TO_PASS='["TestElsewhere"]')]
    assert content((tmp_path / "out" / name).read_bytes()) == content(CONTAINERS[name](expected))


def test_numbers_escapes_and_bad_rows_are_copied_as_they_are(tmp_path, depot, fix):
    start = '{ "n" : 1.10, "big": 1E400, "nan": NaN, "url": "a\\/b",'
    row = json.dumps(depot.row(problem_statement="é\u2028"), ensure_ascii=False).replace("\u2028", "\\u2028")
    write(tmp_path, {"a.jsonl": b"{bad\xff\n" + (start + row[1:]).encode()})
    assert fix("a.jsonl", "--output", "b.jsonl").exit_code == 2
    bad, good = (tmp_path / "b.jsonl").read_bytes().decode(errors="replace").splitlines()
    assert (bad, good.startswith(start), '"é\\u2028\\n' in good) == ("{bad\ufffd", True, True)


def test_a_cell_that_a_short_row_lacks(tmp_path, depot, fix):
    row = without(depot.row(), "problem_statement") | {"notes": "", "problem_statement": ""}
    write(tmp_path, {"a.csv": table([row]).removesuffix(b",,\r\n") + b"\r\n"})
    fix("a.csv", "--output", "b.csv")
    assert (tmp_path / "b.csv").read_bytes() == table(
        [row | {"problem_statement": texts(tmp_path / "b.csv")[0]}]
    )
    assert statuses("b.csv") == ["clean"]


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zstd"},
        {"compression": "none", "store_schema": False, "use_compliant_nested_type": False, "version": "1.0"},
        {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
    ],
)
def test_parquet_keeps_its_schema(tmp_path, depot, fix, options):
    more = {"at": datetime.datetime(2020, 1, 2), "cost": decimal.Decimal("1.50"), "meta": {"tags": ["a"]}}
    data = pa.Table.from_pylist([depot.row(str(n), FAIL_TO_PASS=["TestDrain"], **more) for n in range(3)])
    for name, kind in {
        "problem_statement": pa.large_string(),
        "PASS_TO_PASS": pa.dictionary(pa.int32(), pa.string()),
    }.items():
        data = data.set_column(
            data.column_names.index(name), pa.field(name, kind, False), data[name].cast(kind)
        )
    write(
        tmp_path,
        {
            "a.parquet": parquet(
                data.replace_schema_metadata({"huggingface": "{}"}), row_group_size=2, **options
            )
        },
    )

    def described(name, *changed):
        file = pq.ParquetFile(tmp_path / name)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        layout = [(group.num_rows, group.column(0).compression) for group in groups]
        physical = str(file.schema).partition("\n")[2]
        return (
            physical,
            file.schema_arrow,
            file.metadata.metadata,
            layout,
            file.read().drop_columns(changed).to_pylist(),
        )

    fix("a.parquet", "--output", "b.parquet")
    fix("a.parquet", "--output", "c.parquet", "--waive")
    assert described("b.parquet", "problem_statement") == described("a.parquet", "problem_statement")
    assert described("c.parquet", "FAIL_TO_PASS", "PASS_TO_PASS") == described(
        "a.parquet", "FAIL_TO_PASS", "PASS_TO_PASS"
    )
    assert statuses("b.parquet") == ["clean"] * 3
    assert pq.read_table("c.parquet")["FAIL_TO_PASS"].to_pylist() == [[]] * 3


def test_pro_stays_encoded_as_it_was(tmp_path, depot, fix):
    write(tmp_path, {"a.jsonl": jsonl([depot.pro()])})
    fix("a.jsonl", "--output", "b.jsonl")
    row = json.loads((tmp_path / "b.jsonl").read_text())
    assert json.loads(row.pop("problem_statement")).startswith(
        "# Pools\n\nEmpty them.\n\n## Interface addendum\n"
    )
    assert (row, statuses("b.jsonl")) == (without(depot.pro(), "problem_statement"), ["clean"])

    write(tmp_path, {"a.jsonl": jsonl([depot.pro(fail_to_pass="['TestDrain', 'TestOther']")])})
    assert (
        "dropped 1 of 3 scored tests; 1 fail-to-pass left"
        in fix("a.jsonl", "--output", "b.jsonl", "--waive").output
    )
    assert json.loads((tmp_path / "b.jsonl").read_text()) == depot.pro(fail_to_pass="['TestOther']")


def test_the_addendum_goes_in_the_first_field_of_the_chosen_text(tmp_path, depot, fix):
    write(tmp_path, {"a.jsonl": jsonl([depot.pro()]), "specgap.toml": '[dataset]\ntext = ["requirements"]'})
    fix("a.jsonl", "--output", "b.jsonl")
    row = json.loads((tmp_path / "b.jsonl").read_text())
    assert json.loads(row.pop("requirements")).startswith("- Add:\ndefaultSize\n\n## Interface addendum\n")
    assert (row, statuses("b.jsonl")) == (without(depot.pro(), "requirements"), ["clean"])


@pytest.mark.parametrize("name", ["rows.jsonl", "test.parquet"])
def test_multi_swe_bench_is_repaired_in_its_first_issue(tmp_path, depot, fix, name):
    write(tmp_path, {name: CONTAINERS[name]([depot.multi()])})
    fix(name, "--output", f"stated/{name}")
    expected = depot.multi()
    expected["resolved_issues"][0]["body"] = texts(tmp_path / "stated" / name)[0].removeprefix(
        "Empty a pool\n"
    )
    assert content((tmp_path / "stated" / name).read_bytes()) == content(CONTAINERS[name]([expected]))
    assert statuses("stated") == ["clean"]
    fix(name, "--output", f"waived/{name}", "--waive")
    (row,) = read_rows(tmp_path / "waived" / name)
    assert (list(row.brief(Files()).scored), row.failing()) == (["TestElsewhere"], [])


def test_what_waiving_costs(tmp_path, depot, fix):
    rows = [
        depot.row("hollow"),
        depot.row("kept", FAIL_TO_PASS=["TestDrain", "TestOther"]),
        without(depot.row("unlisted"), "FAIL_TO_PASS", "PASS_TO_PASS"),
        depot.row("clean", problem_statement="`Drain` defaultSize"),
    ]
    write(tmp_path, {"a.jsonl": jsonl(rows)})
    done = fix("a.jsonl", "--waive", "--output", "b.jsonl")
    assert (done.exit_code, done.output.splitlines()) == (
        1,
        [
            "b.jsonl: hollow: dropped 2 of 3 scored tests; 0 fail-to-pass left",
            "b.jsonl: kept: dropped 2 of 4 scored tests; 1 fail-to-pass left",
            "Left with no fail-to-pass test, so that doing nothing passes: hollow",
            "Left with gaps, since no listed test id is known to be blocked: unlisted",
            "Changed 2 of 4 tasks, at the cost of 4 scored tests",
        ],
    )
    preview = json.loads(fix("a.jsonl", "--waive", "--diff", "--format", "json").stdout)
    assert preview["cost"] == {"dropped_tests": 4, "no_fail_to_pass": ["hollow"], "no_ids": ["unlisted"]}
    kept = preview["tasks"][1]
    assert (kept["dropped"], kept["scored_left"], kept["fail_to_pass_left"]) == (
        ["TestDrain", "TestZero"],
        2,
        1,
    )
    assert "\n-TestDrain\n" in kept["diff"]


def test_waiving_in_folders_that_share_a_list(tmp_path, fix):
    other = {name: text.replace("TestZero", "TestNone") for name, text in GO_TASK.items()}
    manifest = {"specgap.toml": '[task]\nscored = "../scored.txt"\n'}
    write(tmp_path / "set/a", GO_TASK | manifest)
    write(tmp_path / "set/b", other | manifest)
    before = contents(
        write(tmp_path / "set", {"scored.txt": "TestDrain\r\nTestZero\r\nTestNone\r\nTestKept\r\n"})
    )
    done = fix("set", "--waive", "--output", "copy")
    assert (done.exit_code, "Check that a fail-to-pass test is left in: a, b\n" in done.output) == (0, True)
    assert contents(tmp_path / "set") == before
    assert fix("set", "--waive").exit_code == 0
    assert (
        contents(tmp_path / "set") == contents(tmp_path / "copy") == before | {"scored.txt": b"TestKept\r\n"}
    )


def test_tasks_that_share_a_file_are_all_repaired_in_it(tmp_path, fix):
    repo, lines = tmp_path / "repo", []
    for number in range(1, 5):
        test = f"import net\n\n\ndef test_it():\n    net.step_{number}()\n"
        commit(repo, {"net.py": f"def step_{number}(): ...\n", "tests/test_net.py": test})
        git(repo, "tag", f"{number}.0")
        lines.append(
            {"package": "net", "prev_ver": f"{number - 1}.0", "next_ver": f"{number}.0", "specs": "More."}
        )
    files = {
        "data/net_1_to_4_specs_chain.jsonl": jsonl(lines[1:]),
        "specgap.toml": f"dataset.repo = '{repo}'",
    }
    write(tmp_path / "set", files)
    assert statuses("set") == ["gaps"] * 3
    assert (fix("set", "--output", "copy").exit_code, statuses("copy")) == (0, ["clean"] * 3)
    assert (fix("set").exit_code, contents(tmp_path / "set")) == (0, contents(tmp_path / "copy"))


def test_rows_that_changed_under_the_audit_are_not_copied(tmp_path, depot):
    path = write(tmp_path, {"a.parquet": parquet([depot.row()])}) / "a.parquet"
    copy = destination([path], list(read_rows(path)), tmp_path / "b.parquet")
    path.write_bytes(parquet([depot.row("new"), depot.row()]))
    with (
        pytest.raises(SpecgapError, match="changed while"),
        copy.writing({path: {1: {"problem_statement": ""}}}),
    ):
        pass
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_copied_whole(tmp_path, depot, fix):
    state = '{\n  "_data_files": [{"filename": "data.arrow"}],\n  "_fingerprint": "0123456789abcdef"\n}'
    files = {
        "README.md": "Ours.",
        "evo/1.json": json.dumps(depot.row(), indent=4),
        "hf/test/state.json": state,
    }
    write(
        tmp_path / "set",
        files | {"hf/test/data.arrow": arrow([depot.row()]), "test.parquet": parquet([depot.row()])},
    )
    write(tmp_path / "set/task", GO_TASK | {"run.sh": ""}).joinpath("run.sh").chmod(0o755)
    before = contents(tmp_path / "set")
    (tmp_path / "copy").mkdir()
    done = json.loads(fix("set", "--output", "copy", "--format", "json").stdout)
    after = contents(tmp_path / "copy")
    changed = {"evo/1.json", "hf/test/data.arrow", "test.parquet", "task/task.md"}
    assert {task["path"] for task in done["tasks"]} == {f"copy/{name}" for name in changed}
    assert (contents(tmp_path / "set"), after.keys()) == (before, before.keys())
    assert {name for name in before if before[name] != after[name]} == changed | {"hf/test/state.json"}
    assert statuses("copy") == ["clean"] * 4
    assert (tmp_path / "copy/task/run.sh").stat().st_mode & 0o777 == 0o755


def test_nothing_is_written_through_a_link_or_outside_the_copy(tmp_path, depot, fix, monkeypatch):
    monkeypatch.setenv("SPECGAP_ROOTS", str(tmp_path / "outside"))
    outside = write(
        tmp_path / "outside", {"blob": jsonl([depot.row()]), "text.md": "Pools.\n", "notes": "Notes."}
    )
    write(outside / "task", GO_TASK)
    folder = tmp_path / "set"
    write(folder / "a", without(GO_TASK, "task.md"))
    write(folder / "b", GO_TASK | {"specgap.toml": '[task]\naddendum = "../../outside/addendum.md"\n'})
    write(folder / "c", GO_TASK)
    links = {"rows.jsonl": "../outside/blob", "a/task.md": outside / "text.md", "linked": outside / "task"}
    for name, target in (links | {"notes": "../outside/notes", "again": folder / "c"}).items():
        (folder / name).symlink_to(target)
    before = contents(outside), contents(folder)
    done = fix("set", "--output", "deep/copy")
    assert (done.exit_code, done.stderr.count("outside the folder")) == (2, 2)
    assert (contents(outside), contents(folder)) == before
    copy = tmp_path / "deep/copy"
    assert [statuses(copy / name) for name in ("a", "rows.jsonl", "again", "c")] == [["clean"]] * 4
    assert gaps(specgap.check(copy / "linked")["tasks"][0]) == GAPS
    assert ((copy / "notes").is_symlink(), (copy / "notes").read_text()) == (True, "Notes.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["set/a.csv", "--output", "b.jsonl"], "ends in .csv"),
        (["set/a.csv", "--output", "link.csv"], "not changed in place"),
        (["set", "--waive"], "not changed in place"),
        (["set", "--output", "set/copy"], "cannot be inside"),
        (["set", "--output", "full"], "already exists"),
        (["set", "--output", "b.csv"], "names a folder"),
        (["set/a.csv", "set/task", "--output", "copy"], "one file or folder"),
        (["set/task/task.md", "--output", "copy"], "only a part of a task"),
        (["set/a.csv", "--output", "full/file/b.csv"], "cannot be written"),
        (["cut.json", "--output", "b.json"], "ends before"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, depot, fix, arguments, cause):
    write(
        tmp_path,
        {"set/a.csv": table([depot.row()]), "full/file": "", "cut.json": json.dumps([depot.row()])[:-1]},
    )
    write(tmp_path / "set/task", GO_TASK | SCORED)
    (tmp_path / "link.csv").symlink_to("set/a.csv")
    before = contents(tmp_path)
    with pytest.raises(SpecgapError, match=cause):
        fix(*arguments)
    assert contents(tmp_path) == before
