"""Many tasks: the pool, the cluster and the cache."""

import os
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
import pytest

from specgap.audit import batch, stamps, workers
from specgap.audit.auditor import Auditor
from specgap.audit.batch import audit_all
from specgap.audit.workers import workers_for
from specgap.shelf import Shelf
from specgap.tasks.discovery import discover
from specgap.tasks.folder import FolderTask
from support import GO_TASK, PYTHON_TASK, SPECGAP, commit, part, write


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path / "cache"))
    for number in range(10):
        write(tmp_path / f"tasks/t{number}", GO_TASK if number % 2 else PYTHON_TASK)
    time.sleep(2 * stamps.CLOCK_TICK_NS / 1e9)
    return tmp_path / "tasks"


@pytest.fixture
def audited(monkeypatch):
    names = []
    monkeypatch.setattr(
        batch, "Auditor", lambda source, *rest: names.append(source.home.name) or Auditor(source, *rest)
    )
    return names


def check(folder, **options):
    return list(audit_all(discover([folder]), [folder], **{"jobs": 1} | options))


def cold(folder):
    return [Auditor(source).run() for source in discover([folder])]


def test_an_interrupted_run_resumes(tasks, audited):
    def interrupt():
        if len(audited) == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check(tasks, on_done=interrupt)
    assert check(tasks) == cold(tasks)
    assert audited == [f"t{number}" for number in range(10)]


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"t0/task.md": "Add `max_jitter`."}, ["t0"]),
        ({"t1/base/pool/size.go": "package pool\n\nconst defaultSize = 1\n"}, ["t1"]),
        ({"t2/specgap.toml": '[rules]\nhidden-name = "off"'}, ["t2"]),
        ({"specgap.toml": '[rules]\nhidden-name = "hint"'}, [f"t{number}" for number in range(10)]),
        ({"notes.txt": ""}, []),
    ],
)
def test_only_what_changed_is_audited_again(tasks, audited, change, again):
    check(tasks)
    audited.clear()
    assert check(write(tasks, change)) == cold(tasks)
    assert audited == again


def test_another_setting_is_another_entry(tasks, audited):
    check(tasks)
    check(tasks, min_confidence="certain")
    assert len(audited) == 20


def test_another_folder_of_repositories_is_another_entry(tasks, tmp_path):
    write(tasks, {"t0/specgap.toml": '[task]\nbase = { repo = "acme/net", rev = "main" }'})
    for side in ("base", "solution"):
        commit(tmp_path / side / "acme/net", part(PYTHON_TASK, side))
    time.sleep(2 * stamps.CLOCK_TICK_NS / 1e9)
    statuses = [check(tasks, repos=tmp_path / side)[0].status for side in ("base", "solution", "absent")]
    assert statuses == ["gaps", "clean", "error"]


def test_a_damaged_or_unusable_cache_changes_nothing(tasks, tmp_path, monkeypatch):
    check(tasks)
    entries = list((tmp_path / "cache/reports").iterdir())
    assert len(entries) == 10
    for number, entry in enumerate(entries):
        entry.write_bytes(entry.read_bytes()[: number * 40])
    assert check(tasks) == cold(tasks)
    monkeypatch.setenv("SPECGAP_CACHE", str(entries[0]))
    assert check(tasks) == cold(tasks)


def test_a_file_written_during_an_audit_is_not_stamped(tmp_path):
    start = time.time_ns()
    write(tmp_path, {"late.txt": ""})
    assert stamps.stamps_of([tmp_path], unchanged_since=start) is None


def killing(home):
    """A task that kills the first process that audits it. It is made here so that it travels by value."""

    @dataclass(frozen=True)
    class Killing(FolderTask):
        def code(self, files, repos):
            mark = self.home.parent / "killed"
            if not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return FolderTask(self.home).code(files, repos)

    return Killing(home)


class Bomb(type(Path())):
    """A path that ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_task_that_kills_its_process_fails_alone(tasks):
    sources = discover([tasks])
    sources[3] = FolderTask(Bomb(sources[3].home))
    reports, expected = list(audit_all(sources, [tasks], jobs=2)), cold(tasks)
    assert "the process that audited it died" in str(reports.pop(3).errors[0])
    assert reports == expected[:3] + expected[4:]


def test_a_batch_lets_go_of_what_its_tasks_do_not_use(tasks, monkeypatch):
    monkeypatch.setattr(workers, "TASKS_A_SWEEP", 3)
    shelf = Shelf(1 << 20)
    shelf.get("key", lambda: ("old", 1))
    check(tasks)
    assert shelf.get("key", lambda: ("new", 1)) == "new"


def test_a_pool_does_each_item_once():
    with workers_for(50, 3, None) as workers:
        for order in (range(49, 0, -1), [7], []):
            assert sorted(workers.map(abs, range(0, -50, -1), order)) == [(n, n) for n in sorted(order)]


@pytest.mark.parametrize(("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_a_run_that_is_stopped_while_its_processes_start_ends_in_silence(tasks, number, send):
    command = [*SPECGAP, "check", tasks, "--jobs", "2"]
    heeding = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=heeding) as run:
        while run.poll() is None and len(psutil.Process(run.pid).children()) < 3:
            time.sleep(0.005)
        time.sleep(0.05)
        send(run.pid, number)
        # The pipe ends only when every process that shares it has.
        assert (run.communicate(timeout=60)[1], run.returncode) == (b"", 128 + number)


def test_a_cluster_that_loses_a_worker(tasks):
    from distributed import LocalCluster

    sources = discover([tasks])
    sources[3] = killing(sources[3].home)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster:
        reports = audit_all(sources, [tasks], scheduler=cluster.scheduler_address)
    assert (tasks / "killed").exists()
    assert list(reports) == cold(tasks)
