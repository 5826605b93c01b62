"""The audit, output and progress bar that the commands share."""

import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from specgap.audit.workers import collect_now_and_then, collect_seldom
from specgap.model import Confidence, Report, SpecgapError

if TYPE_CHECKING:
    from rich.text import Text

    from specgap.audit.auditor import Auditor
    from specgap.tasks.task import Source

CLEAN, FOUND, FAILED = 0, 1, 2
PROGRESS_FROM = 5
"""Fewer tasks than this are done before a bar could be read."""


def audit(
    paths: Sequence[Path],
    repos: Path | None,
    min_confidence: Confidence = "likely",
    jobs: int | None = None,
    keep: "Callable[[Sequence[Source]], list[Source]] | None" = None,
    scheduler: str | None = None,
) -> Sequence[Report]:
    """`keep` chooses among the tasks that are found."""
    from specgap.audit.batch import audit_all
    from specgap.tasks.discovery import discover
    from specgap.trees.files import absolute

    roots = paths or [Path()]
    sources = discover(roots)
    if keep:
        kept = keep(sources)
        # A task that is left out may use a waiver that it shares, so no folder above it was searched whole.
        others = set(sources) - set(kept) if len(kept) < len(sources) else ()
        left_out = {folder for source in others for folder in source.manifest.parents}
        if left_out:
            whole = {folder for source in kept for folder in source.manifest.parents} - left_out
            roots = [folder for folder in whole if any(map(folder.is_relative_to, map(absolute, roots)))]
        sources = kept
    collect_seldom()
    # Neither what is there before the audit nor, at the exit, what it leaves is worth a collection.
    gc.freeze()
    with _progress(len(sources)) as advance:
        reports = audit_all(sources, roots, repos, min_confidence, jobs, advance, scheduler)
    gc.freeze()
    # Writing JSON leaves cycles for each task.
    gc.set_threshold(2000)
    return reports


def auditors(
    sources: "Iterable[Source]", repos: Path | None, min_confidence: Confidence = "likely"
) -> "Iterator[Auditor]":
    """For a command that takes its tasks in turn. What the last one left is freed first."""
    from specgap.audit.auditor import Auditor

    for source in sources:
        collect_now_and_then()
        yield Auditor(source, repos, min_confidence)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], object]]:
    if total < PROGRESS_FROM or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Auditing", total=total)
        yield lambda: progress.advance(bar)


def chosen_sources(paths: Sequence[Path], ids: Sequence[str]) -> "list[Source]":
    """The tasks at the paths, or those of them that have one of the ids."""
    from specgap.tasks.discovery import discover, id_of

    sources = discover(paths or [Path()])
    if ids:
        sources = [source for source in sources if id_of(source) in ids]
        if unknown := set(ids).difference(map(id_of, sources)):
            raise SpecgapError(f"no task has the id `{min(unknown)}`")
    return sources


def show(lines: "Iterable[Text | str]") -> None:
    from rich.console import Console
    from rich.text import Text

    from specgap.report.control import printable

    texts = (Text(printable(line)) if isinstance(line, str) else line for line in lines)
    console = Console(soft_wrap=True)
    encoding = console.encoding
    with printing():
        for text in texts:
            text.plain = text.plain.encode(encoding, errors="replace").decode(encoding)
            console.print(text)


def show_json(data: dict[str, Any]) -> None:
    with printing():
        print(json.dumps(data, indent=2))


@contextmanager
def printing() -> Iterator[None]:
    """Standard output may be a file on a full disk. A closed pipe is click's to deal with."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try again on its way out.
        with suppress(OSError):
            sys.stdout.close()
        raise SpecgapError(f"standard output cannot be written: {error.strerror}") from error


def complain(cause: str) -> None:
    from rich.console import Console
    from rich.text import Text

    from specgap.report.control import printable

    line = printable(cause).replace("\n", " ")
    Console(stderr=True, soft_wrap=True).print(Text.assemble(("error", "bold red"), f": {line}"))


def complain_of_errors(reports: Iterable[Report]) -> bool:
    """Say which tasks could not be audited, and whether there were any."""
    has_failed = False
    for report in reports:
        for error in report.errors:
            complain(f"{error} [{report.id}]")
            has_failed = True
    return has_failed
