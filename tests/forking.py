"""The command line in real processes, which a test may kill, or keep short of disk, memory or time.

Run as a script, this imports specgap once and forks for each request, so that a process costs little.
"""

import atexit
import ctypes
import gc
import json
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

PRELOADED = ("cli", "audit", "tasks", "repair", "report", "runs", "languages.go", "languages.python")
WRITING = ("os.rename", "os.chmod", "os.chown", "os.mkdir", "os.remove", "os.rmdir", "os.symlink")


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str
    peak_bytes: int


def fork(*arguments, cwd, setup="", **environment) -> Done:
    """`setup` is code that the process runs first, among the names here."""
    server = _server()
    variables = {name: str(value) for name, value in (os.environ | environment).items()}
    request = [list(map(str, arguments)), str(cwd), variables, setup]
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()
    return Done(*json.loads(server.stdout.readline()))


@cache
def _server():
    server = subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(server.communicate)
    return server


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_at(step):
    """SIGKILL just before the step of this number that changes the disk."""
    steps = iter(range(step))

    def hear(event, arguments):
        is_step = event in WRITING or (event == "open" and arguments[2] & os.O_CREAT)
        if is_step and next(steps, None) is None:
            die()

    sys.addaudithook(hear)


def room(size, kills=False):
    """No file can grow past the size. If it `kills`, the process ends in the middle of that write."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kills else signal.SIG_IGN)


def caps(megabytes, seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def heed_modes():
    """Without its capabilities, root is held to a file's mode like any owner."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0


def put(module, **values):
    for name, value in values.items():
        getattr(import_module(f"specgap.{module}"), name)
        setattr(import_module(f"specgap.{module}"), name, value)


def contents(folder: Path) -> dict:
    """Each file's mode and bytes, and where each link leads."""
    return {
        path.relative_to(folder).as_posix(): str(path.readlink())
        if path.is_symlink()
        else (path.stat().st_mode & 0o777, path.read_bytes())
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def _child(arguments, cwd, environment, setup):
    from specgap.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, status = ["specgap", *arguments], 0
    try:
        exec(setup, globals())
        main()
    except SystemExit as end:
        status = end.code
    except BaseException:
        traceback.print_exc()
        status = 70
    if not sys.stdout.closed:
        sys.stdout.flush()
    os._exit(status)


def _serve():
    from concurrent.futures import ThreadPoolExecutor

    sys.dont_write_bytecode = True
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in ("pyarrow.parquet", "pyarrow.compute", "rich.console", "psutil", "platformdirs"):
        import_module(name)
    import_module("specgap.scores.evidence")
    for name in PRELOADED:
        package = import_module(f"specgap.{name}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    gc.freeze()
    for line in sys.stdin.buffer:
        pipes = os.pipe(), os.pipe()
        if not (child := os.fork()):
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(pipes[0][1], 1)
            os.dup2(pipes[1][1], 2)
            _child(*json.loads(line))
        with ThreadPoolExecutor() as threads:
            texts = list(threads.map(_drained, pipes))
        _, status, usage = os.wait4(child, 0)
        print(json.dumps([os.waitstatus_to_exitcode(status), *texts, usage.ru_maxrss << 10]), flush=True)


def _drained(pipe):
    os.close(pipe[1])
    with os.fdopen(pipe[0], "rb") as stream:
        return stream.read().decode()


if __name__ == "__main__":
    _serve()
