"""What a task's code cannot do. Each test that is contained is shown to succeed without the sandbox."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from functools import partial
from pathlib import Path

import psutil
import pytest

from specgap.audit.auditor import Auditor
from specgap.runs.options import Options
from specgap.runs.process import Cancelled, Limits, RunError
from specgap.runs.runners.runner import mark_done
from specgap.runs.sandbox import Bubblewrap, Command
from specgap.runs.scratch import scratch_in
from specgap.runs.toolchains import Toolchain
from specgap.runs.verify import verify
from specgap.tasks.folder import FolderTask
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from specgap.trees.overlay import Overlay
from specgap.trees.repository import Repository
from support import SPECGAP, commit, run, write
from verifying import confirmed, proofs, python_task, verified


@pytest.fixture(autouse=True)
def sandbox(needs):
    needs()


def spinning(mark):
    """A test that never ends, with a child in a session of its own."""
    return f"""\
import subprocess, sys

def test_spin():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", "{mark}"], start_new_session=True)
    while True:
        pass
"""


def marked(mark):
    return [
        process for process in psutil.process_iter(["cmdline"]) if mark in (process.info["cmdline"] or ())
    ]


def test_files_sockets_and_variables_are_out_of_reach(tmp_path):
    outside = write(tmp_path / "outside", {"secret": "mine"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        tests = f"""\
import os, pathlib, socket

def test_connect():
    socket.create_connection({server.getsockname()!r}, 5).close()

def test_read():
    pathlib.Path({str(outside)!r}, "secret").read_text()

def test_write():
    pathlib.Path({str(outside)!r}, "planted").write_text("x")

def test_environment_is_clean():
    assert "OWN_TOKEN" not in os.environ

def test_own_loopback_and_folder_work():
    with socket.create_server(("127.0.0.1", 0)) as own:
        socket.create_connection(own.getsockname(), 5).close()
    with open("made", "x"):
        pass
"""
        files, contained = (
            python_task(tests),
            [f"test_net.py::test_{name}" for name in ("connect", "read", "write")],
        )
        (controls,) = verified(tmp_path / "task", files, OWN_TOKEN="x")["controls"]
        assert (controls["failing"], controls["flaky"], controls["steady"]) == (contained, [], 4)
        assert not (outside / "planted").exists()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

        (controls,) = verified(tmp_path / "task", files, "--mount", outside)["controls"]
        assert controls["failing"] == [contained[0], contained[2]]

        (controls,) = verified(tmp_path / "task", files, "--no-sandbox", OWN_TOKEN="x")["controls"]
        assert controls["failing"] == []
        assert (outside / "planted").exists()


def test_an_interpreter_under_the_home_folder_is_shown_alone_and_read_only(tmp_path):
    home = write(tmp_path / "home", {"notes": "mine"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    (site,) = home.glob("env/lib/*/site-packages")
    libraries = Path(pytest.__file__).parents[1]
    (site / "more.pth").write_text(str(libraries))
    tests = """\
import pathlib, sys

def test_home():
    assert [path.name for path in pathlib.Path.home().iterdir()] == ["env"]

def test_write():
    pathlib.Path(sys.prefix, "planted").write_text("x")
"""
    options = ("--python", home / "env/bin/python", "--mount", libraries)
    (controls,) = verified(tmp_path / "task", python_task(tests), *options, HOME=str(home))["controls"]
    assert (controls["steady"], controls["failing"]) == (3, ["test_net.py::test_write"])


@pytest.mark.parametrize("options", [(), ("--no-sandbox",)])
def test_an_endless_loop_ends_with_all_that_it_started(tmp_path, options):
    mark = uuid.uuid4().hex
    task = verified(tmp_path, python_task(spinning(mark)), "--timeout", "4", *options)
    assert proofs(task)["max_jitter"]["reason"] == "it ran past the time limit of 4 s"
    assert (task["exit"], marked(mark)) == (2, [])


@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
def test_a_cancel_ends_all_that_was_started(tmp_path, kind):
    mark, seen = uuid.uuid4().hex, threading.Event()

    def is_cancelled():
        if marked(mark):
            seen.set()
        return seen.is_set()

    auditor, steps = Auditor(FolderTask(write(tmp_path, python_task(spinning(mark))))), []
    with pytest.raises(Cancelled):
        verify(auditor, auditor.run(), Options(kind, progress=steps.append, is_cancelled=is_cancelled))
    assert (steps, marked(mark)) == (["Running the reference solution"], [])


def test_ctrl_c_ends_all_that_was_started(tmp_path):
    mark = uuid.uuid4().hex
    command = [*SPECGAP, "verify", write(tmp_path, python_task(spinning(mark))), "--no-sandbox"]
    # A shell's background job starts with SIGINT ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen) as process:
        while not marked(mark) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, marked(mark)) == (130, [])


def test_a_sandbox_that_does_not_start_is_no_failed_test(tmp_path):
    with scratch_in(tmp_path / "cache") as scratch:
        scratch.fill(FolderTree(write(tmp_path / "base", {"a": ""}), Files()))
        scratch.lay({})
        tools = Toolchain(caches=(tmp_path / "deleted",))
        with pytest.raises(RunError, match="the sandbox did not start"):
            Bubblewrap().run(Command(["true"]), scratch, tools, Limits(60, 1 << 30))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("held = b'x' * (400 << 20); time.sleep(60)", "it used more than the memory limit of 300 MiB"),
        ("[print('x' * (1 << 20)) for _ in range(70)]", "it printed more than the limit of 64 MiB"),
    ],
)
def test_limits(tmp_path, body, reason):
    manifest = {"specgap.toml": '[run]\nmemory = 300\nargs = ["-s"]\n'}
    task = verified(tmp_path, python_task(f"import time\n\ndef test_greedy():\n    {body}\n", **manifest))
    assert proofs(task)["max_jitter"]["reason"] == reason


def test_it_refuses_without_a_sandbox(tmp_path):
    files = python_task(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    done = run("verify", write(tmp_path / "task", files), PATH=str(tmp_path))
    assert (done.returncode, done.stdout) == (2, "")
    assert "install bubblewrap" in done.stderr
    assert not (tmp_path / "ran").exists()
    assert confirmed(verified(tmp_path / "task", files, "--no-sandbox", PATH=str(tmp_path)))


@pytest.mark.parametrize("kind", ["folder", "commit"])
def test_a_copy_has_links_and_modes(tmp_path, kind):
    base = write(tmp_path / "base", {"bin/tool": "old", "data/a": "a"})
    (base / "bin/tool").chmod(0o755)
    (base / "alias").symlink_to("data")
    (base / "short").symlink_to("data/a")
    tree = (
        CommitTree(*reversed((commit(base, {}), Repository(base))))
        if kind == "commit"
        else FolderTree(base, Files())
    )
    change = FolderTree(write(tmp_path / "change", {"bin/tool": "new", "run": "#!/bin/sh\n"}), Files())
    with scratch_in(tmp_path / "cache") as scratch:
        scratch.fill(Overlay(tree, dict.fromkeys(change.walk(), change)))
        scratch.lay({"bin/tool": b"newer"})
        work = scratch.work
        assert [os.readlink(work / name) for name in ("alias", "short")] == ["data", "data/a"]  # noqa: PTH115
        assert [os.access(work / name, os.X_OK) for name in ("bin/tool", "run", "data/a")] == [
            True,
            True,
            False,
        ]
        assert (work / "bin/tool").read_text() == "newer"
    assert not work.exists()


def test_nothing_is_written_or_read_through_a_link(tmp_path):
    outside, base = (
        write(tmp_path / "outside", {"a": "mine", "b": "mine"}),
        write(tmp_path / "base", {"x": ""}),
    )
    (base / "door").symlink_to(outside)
    (base / "hatch").symlink_to(outside / "a")
    with scratch_in(tmp_path / "cache") as scratch:
        scratch.fill(FolderTree(base, Files()))
        scratch.lay({})
        assert [scratch.read(scratch.work / name) for name in ("door/a", "hatch", "x")] == [None, None, b""]
        for edits in ({"door/a": b"new", "hatch": b"new"}, {"door/b": None}):
            scratch.lay(edits)
        for path in ("../../../outside/a", "a\0b"):
            with pytest.raises(RunError, match="not inside"):
                scratch.lay({path: b"new"})
        with pytest.raises(RunError, match="not inside"):
            scratch.put(scratch.out / "../../../outside/a", b"new")
        (scratch.out / "done").symlink_to(outside / "c")
        mark_done(scratch.out)
    assert [path.read_text() for path in outside.iterdir()] == ["mine", "mine"]


def test_folders_that_are_too_deep_or_locked_do_not_outlast_their_run(tmp_path):
    outside = write(tmp_path / "outside", {"a": "mine"})
    outside.chmod(0o500)
    with scratch_in(tmp_path / "cache") as scratch:
        subprocess.run(["mkdir", "-p", scratch.work / ("d/" * 1200)], check=True)
        (scratch.work / "d/door").symlink_to(outside)
        (scratch.work / "d").chmod(0)
    assert not scratch.work.exists()
    assert (outside.stat().st_mode & 0o777, (outside / "a").read_text()) == (0o500, "mine")


def test_a_file_is_newer_just_when_it_differs_from_the_last_copy(tmp_path):
    """Cargo goes by these times."""
    with scratch_in(tmp_path / "cache") as scratch, scratch_in(tmp_path / "cache") as other:
        assert scratch.work != other.work
        scratch.fill(FolderTree(write(tmp_path / "base", {"a": "old"}), Files()))
        times = []
        for edits in ({}, {}, {"a": b"new"}, {"a": b"new"}, {}, {}):
            scratch.lay(edits)
            times.append((scratch.work / "a").stat().st_mtime_ns)
    assert times[0] == times[1] < times[2] == times[3] < times[4] == times[5]


def test_a_program_whose_path_looks_like_a_variable(tmp_path):
    with scratch_in(tmp_path / "run=1") as scratch:
        scratch.fill(FolderTree(write(tmp_path / "base", {"a": ""}), Files()))
        scratch.lay({"say": b"#!/bin/sh\necho $1 $WORD\n"})
        command = Command([str(scratch.work / "say"), "a"], env={"WORD": "b"})
        assert Bubblewrap().run(command, scratch, Toolchain(), Limits(60, 1 << 30)).out == "a b\n"
