"""Warnings that must not flash by, and the life of the worker process."""

import contextlib
import sys

import psutil

from specgap.lsp import worker
from specgap.lsp.desk import Job
from support import PYTHON_TASK, write
from wire import is_running, serving

# While a file exists, the audits of open tasks wait, or the searches do. Each end of an audit is told.
HELD = """
import os, time
from specgap.lsp import {module}, session

def held(*arguments, call={module}.{name}):
    while os.path.exists({gate!r}):
        time.sleep(0.01)
    return call(*arguments)

def told(self, job, outcome, call=session.Session._store):
    call(self, job, outcome)
    self._loop.call_soon(self._warn, job.home.name + "!" * len(outcome.report.errors))

{module}.{name}, session.Session._store = held, told
"""


async def test_a_later_task_does_not_show_an_inherited_gap_as_its_own(tmp_path):
    first, gate = write(tmp_path / "root/a", PYTHON_TASK), tmp_path / "gate"
    write(tmp_path / "root/b", PYTHON_TASK | {"specgap.toml": "[task]\nafter = ['../a']\n"})
    async with serving(HELD.format(module="desk", name="Desk.work", gate=str(gate))) as wire:
        await wire.start(first.parent)
        wire.open(first / "task.md")
        await wire.request("specgap/tasks")
        assert set(wire.shown) == {first / "task.md", first / "tests/test_net.py"}
        wire.warnings.clear()
        gate.touch()
        wire.type(first / "task.md", "Wait.")
        await wire.until(lambda: "b" in wire.warnings)
        shown = set(wire.shown)
        gate.unlink()
        assert shown == {first / "task.md", first / "tests/test_net.py"}


async def test_a_renamed_task_is_not_shown_as_broken(tmp_path):
    old, gate = write(tmp_path / "root/old", PYTHON_TASK), tmp_path / "gate"
    async with serving(HELD.format(module="search", name="scopes", gate=str(gate))) as wire:
        await wire.start(old.parent)
        await wire.request("specgap/tasks")
        gate.touch()
        new = old.rename(old.with_name("new"))
        await wire.until(lambda: "old!" in wire.warnings)
        codes = {item["code"] for items in wire.shown.values() for item in items}
        gate.unlink()
        assert codes == {"hidden-name"}
        await wire.until(lambda: set(wire.shown) == {new / "task.md", new / "tests/test_net.py"})


async def test_the_worker_imports_nothing_from_the_workspace_and_ends_with_a_killed_server(tmp_path):
    homes = [write(tmp_path / name, PYTHON_TASK) for name in "ab"]
    write(tmp_path, {"pickle.py": "raise SystemExit", "specgap.py": "raise SystemExit"})
    start = f"import os, sys; sys.path.remove(''); os.chdir({str(tmp_path)!r})"
    # A server that was killed cannot be shut down.
    with contextlib.suppress(psutil.NoSuchProcess):
        async with serving(start) as wire:
            await wire.start(tmp_path)
            for home in homes:
                assert [item["code"] for item in await wire.sees(home / "task.md", 1)] == ["hidden-name"]
            (child,) = psutil.Process(wire.process.pid).children()
            wire.process.kill()
            await wire.process.wait()
            await wire.until(lambda: not is_running(child))
    assert (wire.process.returncode < 0, is_running(child)) == (True, False)


def test_a_worker_that_cannot_start_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "COMMAND", (f"{sys.executable}.gone",))
    outcome = worker.Worker(None, "likely").work(Job(tmp_path, {}, frozenset(), True, True))
    assert ".gone could not be started" in outcome.report.errors[0].cause
