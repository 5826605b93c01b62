"""The cache, in real processes: damaged, cut short, read-only, shared and upgraded."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import specgap
from specgap.audit import stamps
from specgap.audit.auditor import Auditor
from specgap.audit.entries import BLOCK_BYTES, SHARES, Entries
from specgap.model import Proof
from specgap.runs.proofs import keep_proofs
from specgap.tasks.folder import FolderTask
from support import PYTHON_TASK, SPECGAP, run, write

TASKS = 8
SMALL = f"put('audit.entries', MOST_BYTES={SHARES * BLOCK_BYTES})\n"
NO_AUDIT = "put('audit.batch', Auditor=die)\n"


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    for number in range(TASKS):
        write(folder / f"t{number}", PYTHON_TASK)
    time.sleep(2 * stamps.CLOCK_TICK_NS / 1e9)
    return folder


@pytest.fixture(scope="module")
def expected(tasks):
    documents = [specgap.check(task)["tasks"][0] for task in sorted(tasks.iterdir())]
    return json.dumps({"version": 1, "tasks": documents}, indent=2) + "\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/reports"


@pytest.fixture
def check(fork, tasks, cache, expected):
    def check(setup="", status=1):
        done = fork("check", "--format", "json", cwd=tasks, setup=setup)
        assert done[:3] == (status, expected if status == 1 else "", "")
        return sorted(cache.glob("*"))

    return check


def test_no_damage_gives_a_wrong_report(check):
    first, second, *others = entries = check()
    assert (len(entries), check(NO_AUDIT)) == (TASKS, entries)
    shutil.copy(second, first)
    second.write_bytes(second.read_bytes().replace(b"max_jitter", b"max_jitteR"))
    for size, entry in zip((0, 7, 16, 400, -1, -40), others, strict=True):
        entry.write_bytes(entry.read_bytes()[:size])
    check()
    check(NO_AUDIT)


def test_any_flipped_bit_is_noticed(tmp_path):
    entries, data = Entries(tmp_path), Random(0).randbytes(200)
    entries.write("name", data)
    whole = (tmp_path / "name").read_bytes()
    assert entries.read("name") == data
    for at, byte in enumerate(whole):
        (tmp_path / "name").write_bytes(whole[:at] + bytes([byte ^ 1 << at % 8]) + whole[at + 1 :])
        assert entries.read("name") is None


def test_a_kill_in_the_middle_of_a_write(check):
    assert [file.stat().st_size for file in check("room(100, kills=True)", -signal.SIGXFSZ)] == [100]
    assert 1 < len(check("kill_at(8)", -signal.SIGKILL)) < TASKS
    check()
    check(NO_AUDIT)


def test_a_full_disk_leaves_no_scratch_files(check):
    assert check("room(100)") == []


def test_a_read_only_folder_is_still_read(check, cache):
    gone, *kept = check()
    gone.unlink()
    cache.chmod(0o555)
    assert check("heed_modes()") == kept
    cache.chmod(0o755)
    check()
    cache.chmod(0o555)
    check("heed_modes()\n" + NO_AUDIT)
    cache.chmod(0)
    check("heed_modes()")
    cache.chmod(0o755)


def test_the_limit_holds_in_a_run_that_is_killed(check, cache):
    litter = write(cache, {f"{number:064}.1234": "x" for number in range(3 * SHARES)})
    for file in litter.iterdir():
        os.utime(file, (1, 1))
    left = check(SMALL + "kill_at(50)", -signal.SIGKILL)
    assert (len(left) <= SHARES, any(not file.suffix for file in left)) == (True, True)
    assert len(check(SMALL)) == SHARES
    check(SMALL + NO_AUDIT)


def test_pickles_are_never_loaded(check, cache, tmp_path):
    class Mark:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "loaded"),)

    for number, entry in enumerate(check()):
        entry.write_bytes(pickle.dumps(Mark()))
        if number % 2:
            Entries(cache).write(entry.name, pickle.dumps(Mark()))
    check("sys.addaudithook(lambda event, _: event == 'pickle.find_class' and die())")
    assert not (tmp_path / "loaded").exists()


def test_processes_that_share_it_prune_and_replace_each_others_entries(tasks, cache, expected):
    code = f"from specgap.audit import entries; entries.MOST_BYTES, entries.SHARES = {4 * BLOCK_BYTES}, 4"
    command = [
        SPECGAP[0],
        "-c",
        f"{code}; import specgap.cli; specgap.cli.main()",
        "check",
        "--format",
        "json",
    ]
    runs = [subprocess.Popen(command, cwd=tasks, stdout=-1, stderr=-1, text=True) for _ in range(3)]
    assert [each.communicate() for each in runs] == [(expected, "")] * 3
    assert 0 < len(list(cache.iterdir())) <= 4 + 2


def test_an_upgrade_of_any_file_or_library_makes_all_tasks_due(tasks, cache, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(Path(specgap.__file__).parent, site / "specgap")
    upgrades = [{}, {"specgap/languages/java/stubs/jdk.txt": ""}, {"PyYAML-99.0.dist-info/METADATA": ""}]
    for number, files in enumerate(upgrades, 1):
        assert run("check", cwd=tasks, PYTHONPATH=str(write(site, files))).returncode == 1
        assert len(list(cache.iterdir())) == number * TASKS
    assert run("check", cwd=tasks, PYTHONPATH=str(site)).returncode == 1
    assert len(list(cache.iterdir())) == len(upgrades) * TASKS


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: data[:-9], id="cut"),
        pytest.param(pickle.dumps, id="pickled"),
        pytest.param(lambda data: data.replace(b"test_retry", b"test_retrx"), id="flipped"),
    ],
)
def test_a_damaged_proof_is_not_shown(fork, tasks, cache, damage):
    auditor = Auditor(FolderTask(tasks / "t0"))
    report = auditor.run()
    proved = replace(report.gaps[0], proof=Proof("confirmed", "Renamed.", ("test_retry",)))
    keep_proofs(replace(report, needs=(proved,)), auditor.code, auditor.brief)
    assert '"proof"' in fork("check", "t0", "--format", "json", cwd=tasks).stdout
    (entry,) = cache.with_name("proofs").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    done = fork("check", "t0", "--format", "json", cwd=tasks)
    assert (done.status, '"proof"' in done.stdout) == (1, False)
