"""`specgap check`"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, FOUND, audit, complain_of_errors, printing, show
from specgap.model import Confidence, Missing, Place, Report, Roster, SpecgapError

if TYPE_CHECKING:
    from specgap.report.results import Results
    from specgap.scores.evidence import Evidence
    from specgap.scores.rescoring.rescore import Rescoring
    from specgap.tasks.task import Source

FOR_TERMINALS = ("full", "concise")
FORMATS = (*FOR_TERMINALS, "json", "sarif", "github", "markdown", "csv", "html")
STDOUT = Path("-")
FILE = click.Path(path_type=Path, dir_okay=False, readable=False, allow_dash=True)


@click.command()
@options.paths
@options.form(*FORMATS)
@click.option("--output", "-o", type=FILE, default=STDOUT, help="Write the report to this file.")
@click.option(
    "--also",
    type=(click.Choice(FORMATS), FILE),
    multiple=True,
    metavar="FORMAT FILE",
    help="Write one more report of the same audit. May be repeated.",
)
@click.option(
    "--baseline", type=options.PATH, metavar="FILE", help="Fail only on what this saved JSON report lacks."
)
@click.option(
    "--changed-since", "since", metavar="REV", help="Audit only the tasks that differ from this git revision."
)
@options.results
@options.missing
@options.repos
@options.jobs
@options.scheduler
@options.min_confidence
def check(
    paths: tuple[Path, ...],
    form: str,
    output: Path,
    also: tuple[tuple[str, Path], ...],
    baseline: Path | None,
    since: str | None,
    result_paths: tuple[Path, ...],
    missing: Missing | None,
    repos: Path | None,
    jobs: int | None,
    scheduler: str | None,
    min_confidence: Confidence,
) -> None:
    """Audit tasks for gaps.

    Exits with 0 if there is nothing to mend, 1 on a warning or worse, and 2 if a task could not be audited.
    """
    from specgap.audit.spool import Spool
    from specgap.report.baseline import compare, read_baseline
    from specgap.report.results import Results
    from specgap.scores.evidence import Evidence

    outputs = [(form, output), *also]
    saved = read_baseline(baseline) if baseline else None
    evidence = Evidence(result_paths, missing)
    found: list[Source] = []
    kept = found

    def keep(sources: "Sequence[Source]") -> "list[Source]":
        nonlocal kept
        found.extend(sources)
        check_destinations([file for _, file in outputs], sources, result_paths)
        if since is not None:
            from specgap.tasks.changed import changed_since

            kept = changed_since(since, paths or [Path()], repos, sources)
        return kept

    reports = audit(paths, repos, min_confidence, jobs, keep, scheduler)
    if result_paths or any(report.result_files for report in reports):
        reports = evidence.join_all(reports, found, repos)
    if any(its_form in ("json", "html") for its_form, _ in outputs):
        from specgap.runs.proofs import with_proofs

        reports = Spool(with_proofs(*pair, repos) for pair in zip(reports, kept, strict=True))
    else:
        reports = Spool(map(_lightened, reports))
    comparison = None if saved is None else compare(reports, saved, min_confidence)
    is_drawn = any(its_form == "html" for its_form, _ in outputs) and any(r.result_files for r in reports)
    rescoring = _rescoring(reports, evidence) if is_drawn else None
    results = Results(reports, comparison, since, len(found) - len(reports), rescoring)
    for its_form, file in outputs:
        _write(its_form, file, results)
    shown = {its_form for its_form, file in outputs if file == STDOUT}
    if shown.isdisjoint((*FOR_TERMINALS, "github")):
        complain_of_errors(reports)
    if not shown:
        from specgap.report.results import one_line

        click.echo(one_line(results.summary), err=True)
    raise SystemExit(_status(results))


def _lightened(report: Report) -> Report:
    """Without what only JSON and HTML show, it is quicker to go over."""
    return replace(report, roster=Roster(), addendum=None, text=report.text and replace(report.text, text=""))


def _rescoring(reports: Sequence[Report], evidence: "Evidence") -> "Rescoring | None":
    """None if the results cannot be read or fit no task, which the findings and the summary say."""
    from specgap.report.audited import fresh_audits
    from specgap.scores.rescoring.joining import table_of
    from specgap.scores.rescoring.rescore import rescore

    try:
        matrices, is_missing_failure = evidence.gathered(reports)
        return rescore(table_of(fresh_audits(reports), matrices, None, is_missing_failure))
    except SpecgapError:
        return None


def check_destinations(
    files: Sequence[Path], sources: "Sequence[Source]", inputs: Sequence[Path] = ()
) -> None:
    stored = {path.resolve() for path in {source.home for source in sources}}
    taken = set()
    for file in files:
        if file.resolve() in stored:
            raise SpecgapError("holds the tasks; write the report to another file", Place(file))
        if file.resolve() in map(Path.resolve, inputs):
            raise SpecgapError("is an input; write the report to another file", Place(file))
        if file.resolve() in taken:
            raise SpecgapError("two reports cannot go to one place", Place(file))
        taken.add(file.resolve())


def _write(form: str, file: Path, results: "Results") -> None:
    from specgap.report import formats

    if file == STDOUT and form in FOR_TERMINALS:
        show(formats.lines(form, results))
    elif form == "json" and not results.comparison:
        _send(file, map(str.encode, _json_pieces(results)))
    else:
        # Without a byte order mark, Excel reads a file in the system's own encoding.
        encoding = "utf-8-sig" if form == "csv" and file != STDOUT else "utf-8"
        write_report(file, formats.render(form, results).encode(encoding))


def _json_pieces(results: "Results") -> Iterator[str]:
    """The same text as `formats.render` gives, a task at a time."""
    from specgap.report import data, formats

    head, tasks, tail = formats.render("json", replace(results, reports=())).partition('"tasks": [')
    yield head + tasks
    for number, report in enumerate(results.reports):
        text = json.dumps(data.task_data(report), indent=2)
        yield "," * bool(number) + f"\n{text}".replace("\n", "\n    ")
    yield "\n  " * bool(results.reports) + tail


def write_report(file: Path, data: bytes) -> None:
    _send(file, [data])


def _send(file: Path, pieces: Iterable[bytes]) -> None:
    """A pipe or a device is written to, never replaced."""
    if file == STDOUT:
        with printing():
            sys.stdout.buffer.writelines(pieces)
        return
    from specgap.repair.staging import new_file

    try:
        with new_file(file) if file.is_file() or not file.exists() else file.open("wb") as stream:
            stream.writelines(pieces)
    except OSError as error:
        raise SpecgapError(f"cannot be written: {error.strerror}", Place(file)) from error


def _status(results: "Results") -> int:
    if any(report.errors for report in results.reports):
        return FAILED
    if results.comparison:
        levels = {entry.severity for task in results.tasks for entry in task.entries if entry.is_news}
    else:
        levels = set()
        for report in results.reports:
            levels.update((gap.severity for gap in report.gaps), (each.severity for each in report.findings))
    return FOUND if levels - {"hint"} else CLEAN
