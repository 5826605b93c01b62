"""What watching costs, and what is left when the system has no more to give."""

import queue
import shutil
import sys
import threading
from pathlib import Path

import pytest

from editor import PATIENCE
from specgap.lsp.observer import Observer
from specgap.lsp.watcher import Watcher, system
from support import GO_TASK, PYTHON_TASK, write
from wire import serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses inotify")

# The system call fails as it does at the limit, from the moment that a file exists.
LIMITED = """
import ctypes, errno, os
from watchdog.observers import inotify_c

def limited(*arguments, call=inotify_c.{call}):
    if os.path.exists({switch!r}):
        ctypes.set_errno(errno.{error})
        return -1
    return call(*arguments)

inotify_c.{call} = limited
"""


class Watching:
    def __init__(self, make):
        self.events, self.failures = queue.SimpleQueue(), []
        self.watcher = Watcher(make(), lambda path, _: self.events.put(path), self.failures.append, bool)

    def tells_of(self, path):
        while self.events.get(timeout=PATIENCE) != path:
            pass


@pytest.fixture
def watching(request):
    made = Watching(getattr(request, "param", system))
    yield made
    made.watcher.stop()
    assert made.failures == []


def watches():
    """Of each inotify instance in this process."""
    notes = (file.read_text() for file in list(Path("/proc/self/fdinfo").iterdir()) if file.exists())
    return sorted(filter(None, (note.count("inotify wd") for note in notes)))


@pytest.mark.parametrize(
    ("call", "error", "is_later"),
    [
        ("inotify_init", "EMFILE", False),
        ("inotify_add_watch", "ENOSPC", False),
        ("inotify_add_watch", "ENOSPC", True),
    ],
)
async def test_running_out_is_reported_once_and_saves_still_work(tmp_path, call, error, is_later):
    switch, root = tmp_path / "full", tmp_path / "root"
    old, new = write(root / "old", PYTHON_TASK), root / "new"
    if not is_later:
        switch.touch()
    async with serving(LIMITED.format(call=call, error=error, switch=str(switch))) as wire:
        await wire.start(root)
        wire.open(old / "task.md")
        await wire.sees(old / "task.md", 1)
        await wire.request("specgap/tasks")
        if is_later:
            assert wire.warnings == []
            switch.touch()
        (new / "deep").mkdir(parents=True)
        await wire.until(lambda: wire.warnings)

        wire.save(old / "base/net.py", PYTHON_TASK["solution/net.py"])
        wire.close(old / "base/net.py")
        await wire.sees(old / "task.md", 0)
        for name, text in PYTHON_TASK.items():
            wire.save(new / name, text)
        await wire.sees(new / "task.md", 1)
        for name in PYTHON_TASK:
            wire.close(new / name)
        assert [task["status"] for task in (await wire.request("specgap/tasks"))["tasks"]] == [
            "gaps",
            "clean",
        ]
        (warning,) = wire.warnings
        assert "cannot watch" in warning
        assert "limit reached" in warning


def test_a_thousand_linked_tasks_share_one_instance_and_its_threads(tmp_path, watching):
    (root := tmp_path / "root").mkdir()
    for number in range(1000):
        (real := tmp_path / f"store/{number}/task").mkdir(parents=True)
        (root / str(number)).symlink_to(real)
    threads, before = threading.active_count(), watches()
    inputs = {root, *root.iterdir(), *(link / "task.md" for link in root.iterdir())}
    watching.watcher.update(inputs, (), ())
    assert threading.active_count() <= threads + 2
    assert len(watches()) <= len(before) + 1
    (tmp_path / "store/777/task/task.md").touch()
    watching.tells_of(root / "777/task.md")
    watching.watcher.update((), inputs, ())
    assert sum(watches()) <= sum(before)


@pytest.mark.parametrize("watching", [system, Observer], indirect=True)
def test_links_and_replaced_folders(tmp_path, watching):
    root, text = write(tmp_path / "root", GO_TASK), write(tmp_path / "texts", {"one.md": ""}) / "one.md"
    (root / "linked.md").symlink_to(text)
    assert {root, root / "linked.md"} <= watching.watcher.update({root, root / "linked.md"}, (), ())
    assert watching.watcher.update({root / "tests"}, (), ()) == set()
    text.write_text("More.")
    watching.tells_of(root / "linked.md")
    shutil.rmtree(root)
    watching.tells_of(root)
    write(root, GO_TASK)
    watching.watcher.update((), (), {root})
    (root / "tests/pool/new.go").touch()
    watching.tells_of(root / "tests/pool/new.go")
