"""The process that audits the tasks which nobody is editing.

In a thread they would hold the interpreter's lock, and make each keystroke wait for it.
"""

import contextlib
import gc
import pickle
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from specgap.audit.workers import DIED, collect_now_and_then, collect_seldom
from specgap.lsp.desk import Desk, Job, Outcome, failed
from specgap.model import Confidence

# Without -P it would import from its working folder, which is the user's workspace.
COMMAND = (sys.executable, "-P", "-m", __name__)
IDLE_SECONDS = 30.0
"""Then its owner stops it, for the sake of its memory."""
MOST_BLOCKS = 1_100_000
"""About 150 MiB. A process that has more is replaced, since Python gives little of what it frees back."""


class Worker:
    """Starts with its first job, and again after `stop`."""

    def __init__(self, repos: Path | None, min_confidence: Confidence) -> None:
        self._settings = repos, min_confidence
        self._process: subprocess.Popen[bytes] | None = None
        self._buffers: object = None

    def work(self, job: Job) -> Outcome:
        """Blocks, and never raises. The buffers are sent only when they are new."""
        try:
            process = self._started()
        except OSError as error:
            return failed(
                job.home, f"{COMMAND[0]} could not be started ({error.strerror}); restart the server"
            )
        try:
            assert process.stdin
            assert process.stdout
            buffers, self._buffers = None if job.buffers is self._buffers else job.buffers, job.buffers
            pickle.dump((self._settings, buffers, replace(job, buffers={})), process.stdin)
            process.stdin.flush()
            answer: tuple[Outcome, int] = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            return failed(job.home, DIED)
        outcome, blocks = answer
        if blocks > MOST_BLOCKS:
            self.stop()
        return outcome

    def stop(self) -> None:
        """Its git processes end by themselves, as their input closes."""
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self.stop()
        if self._process is None:
            self._process = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._buffers = None
        return self._process


def _serve() -> None:
    """Until the server closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    collect_seldom()
    jobs, outcomes, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    desk: Desk | None = None
    buffers: dict[Path, str] = {}
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            (repos, min_confidence), new, job = pickle.load(jobs)
            desk, buffers = desk or Desk(repos, min_confidence, room=1), buffers if new is None else new
            outcome = desk.work(replace(job, buffers=buffers)).packed()
            outcomes.write(pickle.dumps((outcome, sys.getallocatedblocks())))
            outcomes.flush()
            collect_now_and_then()


if __name__ == "__main__":
    _serve()
