"""What an edit waits for, and what it sets off."""

import asyncio
import gc
import sys
import weakref

import psutil
import pytest

from editor import PATIENCE
from specgap.lsp import desk, joint, worker
from specgap.lsp.inbox import Inbox
from support import PYTHON_TASK, write
from wire import serving
from workspaces import Driven

# The worker starts work only once a file exists. If it outlived the server, a failed test would hang.
GATED = """
import sys
from specgap.lsp import worker

worker.COMMAND = sys.executable, "-c", '''
import os, time
from specgap.lsp import worker
parent = os.getppid()
while not os.path.exists({gate!r}) and os.getppid() == parent:
    time.sleep(0.05)
worker._serve()
'''
"""


@pytest.mark.skipif(sys.platform == "win32", reason="counts child processes")
async def test_the_open_file_waits_for_no_other_task_even_if_the_worker_dies(tmp_path):
    first, second, last = (write(tmp_path / "root" / name, PYTHON_TASK) for name in ("a", "b", "z"))
    async with serving(GATED.format(gate=str(tmp_path / "gate"))) as wire:
        await wire.start(tmp_path / "root")
        server = psutil.Process(wire.process.pid)
        await wire.until(server.children)
        wire.open(last / "task.md")
        await wire.sees(last / "tests/test_net.py", 1)
        wire.type(last / "task.md", "Add `max_jitter`.\n")
        await wire.sees(last / "tests/test_net.py", 0)
        assert wire.shown == {}

        (child,) = server.children()
        child.kill()
        (error,) = await wire.sees(first / "task.md", 1)
        assert (error["code"], "died" in error["message"]) == ("invalid-task", True)
        (tmp_path / "gate").touch()
        await wire.sees(second / "tests/test_net.py", 1)
        wire.save(last / "task.md")
        await wire.sees(first / "tests/test_net.py", 1)


@pytest.mark.parametrize(("most", "processes"), [(worker.MOST_BLOCKS, 1), (1000, 0)])
def test_a_worker_that_has_grown_is_replaced(tmp_path, monkeypatch, most, processes):
    monkeypatch.setattr(worker, "MOST_BLOCKS", most)
    home, own = write(tmp_path, PYTHON_TASK), worker.Worker(None, "likely")
    before, buffers = set(psutil.Process().children()), {home / "task.md": "Add `max_jitter`.\n"}
    for _ in range(2):
        report = own.work(desk.Job(home, buffers, frozenset(), audits=True, reviews=False)).report
        assert [need.status for need in report.needs] == ["text"]
        assert len(set(psutil.Process().children()) - before) == processes
    own.stop()


async def test_the_echo_of_a_save_is_no_news(tmp_path):
    path, news = write(tmp_path, {"test_net.py": ""}) / "test_net.py", asyncio.Queue()
    inbox = Inbox(news.put_nowait)

    async def changed():
        return (await asyncio.wait_for(news.get(), PATIENCE)).changed

    inbox.opened(path, path.as_uri(), 1, "")
    assert await changed() == {path}
    inbox.edited(path, path.as_uri(), 2, "import net")
    path.write_text("import net")
    inbox.changed_on_disk(path, False)
    inbox.saved(path)
    assert [await changed(), await changed()] == [{path}, set()]
    path.unlink()
    inbox.changed_on_disk(path, False)
    assert await changed() == {path}


def test_an_edit_leaves_the_other_tasks_alone_and_few_keep_their_code(tmp_path, monkeypatch):
    homes = [write(tmp_path / f"task{number:02}", PYTHON_TASK) for number in range(20)]
    write(tmp_path, {"specgap.toml": "[[waiver]]\nname = 'max_jitter'\nreason = 'Known.'\ntask = 'task00'\n"})
    write(homes[2], {"specgap.toml": "[task]\nafter = ['../task01']\n"})
    auditors, make = weakref.WeakSet(), desk.Auditor
    monkeypatch.setattr(desk, "Auditor", lambda *given: (auditors.add(new := make(*given)), new)[1])
    driven, joined = Driven(tmp_path), []
    driven.catch_up({})
    gc.collect()
    assert len(auditors) == desk.TASKS_KEPT

    for name in ("with_reach", "with_stale_waivers"):
        real = getattr(joint, name)
        monkeypatch.setattr(
            joint, name, lambda *given, name=name, real=real: joined.append(name) or real(*given)
        )

    def typed(number, text):
        joined.clear()
        driven.workspace.joint.changed.clear()
        audited = driven.catch_up({homes[number] / "task.md": text}, [homes[number] / "task.md"])
        return audited, sorted(home.name for home in driven.workspace.joint.changed), set(joined)

    assert typed(9, "Add `max_jitter`.") == (["task09"], ["task09"], set())
    assert typed(1, "Wait.") == (["task01", "task02"], ["task01", "task02"], {"with_reach"})
    assert driven.reports[2].needs[0].status == "earlier-task"
    assert typed(0, "Add `max_jitter`.") == (["task00"], ["task00"], {"with_stale_waivers"})
    assert [finding.rule for finding in driven.reports[0].findings] == ["stale-waiver"]
