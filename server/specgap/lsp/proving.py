"""Running a task's code on the user's command. The run has its own thread and auditor, so audits go on."""

import asyncio
import contextlib
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from specgap.audit.auditor import Auditor
from specgap.lsp.buffers import PROSE, differs_from_disk
from specgap.lsp.options import Options
from specgap.lsp.progress import grant
from specgap.model import Need, Report, SpecgapError
from specgap.report.messages import proof_line, subject
from specgap.tasks.folder import FolderTask

if TYPE_CHECKING:
    from specgap.runs.options import Options as RunOptions

SET_UP = "If dependencies are missing, run `specgap verify --setup` once in a terminal."

Message = tuple[types.MessageType, str]


class Job(NamedTuple):
    """The `title` says what is being done, and the `noun` is what to call it."""

    title: str
    noun: str
    work: Callable[[Auditor, Report, "RunOptions", Mapping[Path, str]], Message]


class Prover:
    """Runs one job at a time, always in the sandbox."""

    def __init__(self, server: LanguageServer, options: Options) -> None:
        self._server = server
        self._options = options
        self._stopping: threading.Event | None = None

    def stop(self) -> None:
        if self._stopping:
            self._stopping.set()

    async def run(self, task: FolderTask, job: Job, buffers: Mapping[Path, str]) -> None:
        if not self._options.trusted:
            raise SpecgapError(f"{job.title.lower()} runs the task's code, so the workspace must be trusted")
        if self._stopping:
            raise SpecgapError("another run is under way; wait for it, or cancel it")
        stopping = self._stopping = threading.Event()
        loop, token = asyncio.get_running_loop(), f"specgap/prove/{uuid.uuid4()}"
        try:
            has_bar = await grant(self._server, token)
            with self._bar(token, job.title) if has_bar else contextlib.nullcontext(str) as show:
                kind, text = await asyncio.to_thread(
                    self._run,
                    task,
                    job,
                    buffers,
                    lambda step: loop.call_soon_threadsafe(show, step),
                    stopping,
                )
        finally:
            stopping.set()
            self._stopping = None
        self._server.window_show_message(types.ShowMessageParams(kind, unlinked(text)))

    @contextlib.contextmanager
    def _bar(self, token: str, title: str) -> Iterator[Callable[[str], object]]:
        bars = self._server.work_done_progress
        bars.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))
        bars.tokens[token].add_done_callback(lambda _: self.stop())
        try:
            yield lambda step: bars.report(token, types.WorkDoneProgressReport(message=unlinked(step)))
        finally:
            del bars.tokens[token]
            bars.end(token, types.WorkDoneProgressEnd())

    def _run(
        self,
        task: FolderTask,
        job: Job,
        buffers: Mapping[Path, str],
        progress: Callable[[str], object],
        stopping: threading.Event,
    ) -> Message:
        from specgap.runs.options import Options as RunOptions
        from specgap.runs.process import Cancelled

        auditor = Auditor(task, self._options.repos_folder, self._options.min_confidence)
        report = auditor.run(buffers)
        if report.errors:
            raise report.errors[0]
        choices = RunOptions(progress=progress, is_cancelled=stopping.is_set)
        try:
            kind, message = job.work(auditor, report, choices, buffers)
        except Cancelled:
            return types.MessageType.Info, f"The {job.noun} was cancelled."
        if any(
            path.suffix.lower() not in PROSE
            and not auditor.inputs.isdisjoint((path, *path.parents))
            and differs_from_disk(path, text)
            for path, text in buffers.items()
        ):
            message += " The run included your unsaved edits."
        return kind, message


def prove_gaps(
    gaps: list[Need], auditor: Auditor, report: Report, choices: "RunOptions", buffers: Mapping[Path, str]
) -> Message:
    from specgap.runs.verify import verify

    keys = {gap.symbol.key for gap in gaps}
    done = verify(auditor, report, choices, lambda gap: gap.symbol.key in keys, buffers=buffers)
    proofs = [(need, need.proof) for need in done.report.needs if need.proof]
    if not proofs:
        raise SpecgapError("the task changed, and no longer has this gap")
    sentences = [f"{proof_line(proof)} The gap: {subject(need)}." for need, proof in proofs]
    if any(controls.problem for controls in done.controls):
        sentences.append(SET_UP)
    is_unchecked = any(proof.status == "unchecked" for _, proof in proofs)
    return types.MessageType.Warning if is_unchecked else types.MessageType.Info, " ".join(sentences)


def unlinked(text: str) -> str:
    """VS Code makes links in a notification, even links that run a command."""
    return text.replace("](", "] (")
