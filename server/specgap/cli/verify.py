"""`specgap verify`"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from specgap.cli import options, running
from specgap.cli.common import (
    CLEAN,
    FAILED,
    FOUND,
    auditors,
    chosen_sources,
    complain,
    complain_of_errors,
    show,
    show_json,
)
from specgap.model import Confidence, Need, Report, SpecgapError

if TYPE_CHECKING:
    from specgap.audit.auditor import Auditor
    from specgap.runs.options import Options
    from specgap.runs.verify import Verification


@click.command()
@options.paths
@click.option("--gap", "names", multiple=True, metavar="NAME", help="Prove only this gap. May be repeated.")
@options.tasks
@click.option(
    "--alternative",
    type=running.EXISTING,
    metavar="PATCH",
    help="Also run this other solution, a patch or folder.",
)
@running.sandbox_options
@click.option(
    "--witnesses", type=running.FOLDER, metavar="DIR", help="Write each gap's patch to this folder."
)
@options.form("text", "json")
@options.repos
@options.min_confidence
def verify(
    paths: tuple[Path, ...],
    names: tuple[str, ...],
    ids: tuple[str, ...],
    alternative: Path | None,
    choices: "Options",
    witnesses: Path | None,
    form: str,
    repos: Path | None,
    min_confidence: Confidence,
) -> None:
    """Prove gaps by running the tests in a sandbox.

    Exits with 0 if every gap is refuted or there is none, 1 if one is confirmed or unchecked or the
    alternative fails, and 2 if a task could not be audited or run.
    """
    from specgap.report import proofs

    sources = chosen_sources(paths, ids)
    if alternative and len(sources) != 1:
        raise SpecgapError("an alternative solves one task; choose it with --task")
    done = []
    for auditor in auditors(sources, repos, min_confidence):
        done.append(_verify(auditor, choices, names, alternative))
        if witnesses:
            _write_witnesses(done[-1].report, witnesses)
        if form == "text":
            show(proofs.lines(done[-1]))
    reports = [each.report for each in done]
    has_errors = complain_of_errors(reports)
    for name in () if has_errors else names:
        if not any(_is_named([name], gap) for report in reports for gap in report.gaps):
            complain(f"no gap is named `{name}`")
            has_errors = True
    if form == "json":
        show_json(proofs.document(done))
    else:
        show([proofs.summary(done)])
    raise SystemExit(FAILED if has_errors else max(map(_status, done), default=CLEAN))


def _verify(
    auditor: "Auditor", choices: "Options", names: Sequence[str], alternative: Path | None
) -> "Verification":
    from specgap.runs import verify as proving

    report = auditor.run()
    choices = running.reporting(choices, report.id)
    try:
        return proving.verify(auditor, report, choices, partial(_is_named, names), alternative)
    except SpecgapError as error:
        return proving.Verification(replace(report, errors=(error,)))


def _is_named(names: Sequence[str], gap: Need) -> bool:
    return not names or not {gap.symbol.name, gap.symbol.label, gap.symbol.word}.isdisjoint(names)


def _write_witnesses(report: Report, folder: Path) -> None:
    taken = Counter[str]()
    for gap in report.gaps:
        if gap.proof and gap.proof.witness:
            name = running.witness_name(report.id, gap.symbol.label)
            taken[name] += 1
            file = folder / f"{name}{f'-{taken[name]}' * (taken[name] > 1)}.patch"
            running.write_witness(file, gap.proof.witness)


def _status(done: "Verification") -> int:
    if any(controls.problem for controls in done.controls) or (done.trial and done.trial.problem):
        return FAILED
    is_open = any(need.proof and need.proof.status != "refuted" for need in done.report.needs)
    return FOUND if is_open or (done.trial and done.trial.failed) else CLEAN
