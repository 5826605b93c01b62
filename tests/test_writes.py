"""A kill or a full disk at any point of a write loses nothing, and a second run finishes the job."""

import itertools
import json
import os
import re
import shutil
import signal
import unicodedata

import pytest

from forking import contents
from rows import CONTAINERS, Depot, jsonl
from specgap.repair.edit import write_atomically
from specgap.tasks.discovery import discover
from support import GO_TASK, PYTHON_TASK, commit, git, write

DRAFT = re.compile(r"\.\d+\.[0-9a-f]{8}\.tmp\b")
KINDS = ["rows.jsonl", "rows.json", "rows.jsonl.gz", "rows.csv", "test.parquet", "stream.arrow", "file.arrow"]


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    return Depot(tmp_path_factory.mktemp("repos"))


@pytest.fixture
def start(tmp_path):
    return tmp_path / "start"


@pytest.fixture
def survives(fork, start, tmp_path):
    """Runs the command on a copy of `start`, stopped in each way and then once more. Gives what it makes."""
    work = tmp_path / "work"

    def survives(*command, names, is_stepped=True):
        def afresh(setup=""):
            shutil.rmtree(work, ignore_errors=True)
            shutil.copytree(start, work, symlinks=True)
            return fork(*command, cwd=work, setup=setup)

        def recovers():
            now = {name: file for name, file in contents(work).items() if not DRAFT.search(name)}
            assert all(now.get(name) in (old.get(name), new.get(name)) for name in {*old, *new, *now})
            assert not any(DRAFT.search(str(task.home)) for task in discover([work]))
            # Many steps leave the same behind.
            state = now, any(DRAFT.search(path.name) for path in work.rglob("*"))
            if now != new and state not in seen:
                seen.append(state)
                assert (fork(*command, cwd=work).status, contents(work)) == (status, new)

        old, status, new, seen = contents(start), afresh().status, contents(work), []
        assert (status in (0, 1), old == new) == (True, False)
        sizes = [len(file[1]) for name, file in new.items() if file != old.get(name)]
        for size in {min(filter(None, sizes)) - 1, max(sizes) - 1}:
            done = afresh(f"room({size})")
            assert (done.status, any(map(DRAFT.search, contents(work)))) == (2, False)
            assert re.search(rf"error: {names}: cannot be written: File too large", done.stderr)
            recovers()
        assert afresh(f"room({max(sizes) - 1}, kills=True)").status == -signal.SIGXFSZ
        recovers()
        for step in itertools.count() if is_stepped else ():
            if afresh(f"kill_at({step})").status != -signal.SIGKILL:
                assert step >= 3
                break
            recovers()
        return new

    return survives


def test_texts_that_are_fixed_in_place(survives, start):
    write(start / "a", PYTHON_TASK | {"specgap.toml": '[task]\naddendum = "more/names.md"\n'})
    text = write(start / "b", PYTHON_TASK) / "task.md"
    text.rename(start / "b/words.md").chmod(0o600)
    text.symlink_to("words.md")
    new = survives("fix", names=r"(a/more/names|b/task)\.md")
    assert (new["b/task.md"], new["b/words.md"][0]) == ("words.md", 0o600)
    assert b"max_jitter" in new["b/words.md"][1]


def test_a_waiver(survives, start):
    write(start, PYTHON_TASK | {"specgap.toml": "# Ours.\n[task]\n"}).joinpath("specgap.toml").chmod(0o660)
    mode, text = survives("waive", "max_jitter", "--reason", "Known.", names="specgap.toml")["specgap.toml"]
    assert (mode, text.startswith(b"# Ours.\n[task]\n\n[[waiver]]")) == (0o660, True)


def test_tests_that_are_dropped_along_a_chain(survives, start):
    manifest = '[task]\nscored = ["test_net.py::test_retry", "test_old.py::test_old"]\n'
    old = {"base/test_old.py": "def test_old(): ...\n"}
    write(start / "a", PYTHON_TASK | old | {"specgap.toml": manifest})
    later = {"base/net.py": PYTHON_TASK["solution/net.py"], "specgap.toml": manifest + 'after = ["../a"]\n'}
    write(start / "b", PYTHON_TASK | old | later)
    new = survives("fix", "--waive", names="[ab]/specgap.toml")
    assert [b"test_retry" in new[f"{name}/specgap.toml"][1] for name in "ab"] == [False, False]


@pytest.mark.parametrize("name", KINDS)
def test_a_copy_of_rows_over_an_older_one(survives, start, depot, name):
    write(start, {name: CONTAINERS[name]([depot.row()]), f"old/{name}": "older"})
    (start / "old" / name).chmod(0o640)
    (start / f"to-{name}").symlink_to(f"old/{name}")
    command = ["fix", name, "--repos", depot.repos, "--output", f"to-{name}"]
    # The steps around the writing of the rows are the same for every container.
    new = survives(*command, names=f"to-{name}", is_stepped=name == "rows.jsonl")
    assert (new[f"to-{name}"], new[f"old/{name}"][0]) == (f"old/{name}", 0o640)


def test_a_copy_of_a_folder(survives, start, depot):
    task = {"task.md": "Wait.", "base/net.py": "", "tests/test_net.py": "from net import wait_long\n"}
    write(start / "set", {"rows.jsonl": jsonl([depot.row()])}).joinpath("rows.jsonl").chmod(0o600)
    write(start / "set/a", task)
    new = survives("fix", "set", "--repos", depot.repos, "--output", "copy", names="copy")
    assert (new["copy/rows.jsonl"][0], b"wait_long" in new["copy/a/task.md"][1]) == (0o600, True)


def test_a_copy_with_no_room_for_a_repair_does_not_appear(survives, start):
    write(start / "set", PYTHON_TASK)
    survives("fix", "set", "--output", "copy", names="copy", is_stepped=False)


def test_a_report_and_the_baseline_that_it_replaces(survives, start):
    write(start, PYTHON_TASK | {"known.json": '{"version": 1, "tasks": []}'})
    survives(
        "check", "--format", "json", "--output", "new/report.json", names="new/report.json", is_stepped=False
    )
    command = ["check", "--baseline", "known.json", "--format", "json", "--output", "known.json"]
    assert b"max_jitter" in survives(*command, names="known.json")["known.json"][1]


@pytest.mark.parametrize("command", ["check", "check --format json", "fix --diff --format json"])
def test_standard_output_on_a_full_disk(fork, tmp_path, command):
    full = "os.dup2(os.open('/dev/full', os.O_WRONLY), 1)"
    done = fork(*command.split(), cwd=write(tmp_path, PYTHON_TASK), setup=full)
    assert done[::2] == (2, "error: standard output cannot be written: No space left on device\n")


def test_only_the_drafts_of_dead_runs_are_swept(tmp_path):
    name = "é" * 125
    own, dead, live = (f".{name[:50]}.{pid}.0123abcd.tmp" for pid in (os.getpid(), 99999999, os.getppid()))
    write(tmp_path, dict.fromkeys([own, f"{dead}/file", live, f".{name[:50]}.notes.tmp"], ""))
    write_atomically(tmp_path / name, b"new")
    assert sorted(contents(tmp_path)) == [live, f".{name[:50]}.notes.tmp", name]


def test_a_file_keeps_its_owner(tmp_path):
    file = write(tmp_path, {"file": "old"}) / "file"
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    os.chown(file, *owner)
    write_atomically(file, b"new")
    assert (file.stat().st_uid, file.stat().st_gid, file.read_text()) == (*owner, "new")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_spaces_accents_and_crlf(fork, tmp_path, form):
    name = unicodedata.normalize(form, "mon café")
    files = {path.replace("pool/", f"{name}/"): text for path, text in GO_TASK.items()}
    files |= {"specgap.toml": f'[task]\ntext = "{name}.md"\n', f"{name}.md": files.pop("task.md")}
    task = write(tmp_path / name / name, files)
    for file in filter(lambda path: path.is_file(), task.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    repo = tmp_path / f"{name} repos/acme/net"
    base = commit(repo, {f"{name}/net.py": b"import os\r\n"})
    commit(repo, {f"{name}/test_net.py": b"from net import wait_long\r\n"})
    row = {"instance_id": name, "repo": "acme/net", "base_commit": base, "problem_statement": "Wait.\r\n"}
    write(
        tmp_path / name,
        {f"{name}.csv": CONTAINERS["rows.csv"]([row | {"test_patch": git(repo, "diff", base)}])},
    )

    def run(*arguments):
        return fork(*arguments, "--repos", f"{name} repos", cwd=tmp_path)

    assert run("check", name, "--format", "json", "--output", f"{name}.json").status == 1
    tasks = json.loads((tmp_path / f"{name}.json").read_text())["tasks"]
    assert [(each["id"], each["status"]) for each in tasks] == [(name, "gaps")] * 2
    assert {need["uses"][0]["path"].partition("/")[0] for each in tasks for need in each["needs"]} == {name}
    assert [run("fix", name, "--output", f"{name} 2").status, run("check", f"{name} 2").status] == [0, 0]
    assert run("waive", "Drain", task, "--reason", name).status == 0
    assert (run("fix", task).stdout.startswith(f"{name}/{name}/{name}.md: "), run("check", task).status) == (
        True,
        0,
    )
    for file in (task / f"{name}.md", task / "specgap.toml"):
        assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize("command", ["fix set --output copy", "fix set --waive --output copy"])
def test_a_rows_fields_lead_no_write_elsewhere(fork, tmp_path, depot, command):
    far = write(tmp_path / "far", {"pool/pool_test.go": "kept", "file": "kept"})
    rows = [depot.row()]
    for path in ("../far/file", "../../far/file", str(far / "file")):
        patch = depot.test_patch.replace("pool/pool_test.go", path)
        checkout = f"git checkout {depot.fixed} -- {path}"
        rows += [
            depot.row(path),
            depot.row(repo=path),
            depot.row(test_patch=patch),
            depot.row(**{path: path}),
        ]
        rows += [depot.pro(before_repo_set_cmd=checkout), depot.multi(org="..", repo="..", number=path)]
    step = {"package": "../../far", "prev_ver": "1.0", "next_ver": "../../../far", "specs": "More."}
    state = json.dumps(
        {"_data_files": [{"filename": "data.arrow"}, {"filename": "../../far/file"}], "_fingerprint": ""}
    )
    files = {"rows.jsonl": jsonl(rows), "data/a_specs_chain.jsonl": jsonl([step]), "hf/state.json": state}
    write(tmp_path / "set", files | {"hf/data.arrow": CONTAINERS["stream.arrow"](rows[:2])})
    before = contents(tmp_path), contents(depot.repos)
    done = fork(*command.split(), "--repos", depot.repos, "--jobs", "1", cwd=tmp_path)
    assert (done.status, "copy/rows.jsonl: ../far/file: " in done.stdout) == (2, True)
    assert contents(tmp_path / "copy").keys() == contents(tmp_path / "set").keys()
    shutil.rmtree(tmp_path / "copy")
    assert (contents(tmp_path), contents(depot.repos)) == before
