"""`specgap waive`"""

from pathlib import Path
from typing import Annotated

import typer

from specgap.cli.common import (
    FAILED,
    Format,
    MinConfidence,
    Repos,
    TextOrJson,
    audit,
    complain_of_errors,
    show,
    show_json,
)
from specgap.model import Need, Place, Report, SpecgapError
from specgap.report.data import VERSION


def waive(
    name: Annotated[str, typer.Argument(help="The gap's name, such as valueSSE or Pool.Reset.")],
    reason: Annotated[str, typer.Option(help="Why a solver can do without being told.")],
    path: Annotated[Path, typer.Argument(help="The task, folder of tasks or data set.")] = Path(),
    task: Annotated[str | None, typer.Option(help="The task's id, if several have this gap.")] = None,
    module: Annotated[str | None, typer.Option(help="Only the gap in this module.")] = None,
    owner: Annotated[str | None, typer.Option(help="Only the gap of this type or callable.")] = None,
    form: TextOrJson = Format.text,
    repos: Repos = None,
    min_confidence: MinConfidence = "likely",
) -> None:
    """Accept a gap, with a reason, in specgap.toml."""
    from specgap.audit.waivers import covers
    from specgap.model import Waiver
    from specgap.repair import waiver as repair
    from specgap.repair.edit import save
    from specgap.trees.files import Files

    reports = [report for report in audit([path], repos, min_confidence) if task in (None, report.id)]
    if not reports:
        raise SpecgapError(f"no task has the id `{task}`", Place(path))
    wanted = Waiver(name, reason, Place(path), module, owner)
    matches = [
        (report, needs)
        for report in reports
        if (needs := [need for need in report.needs if covers(wanted, report.id, need.symbol, need.rule)])
    ]
    if not matches and complain_of_errors(reports):
        raise typer.Exit(FAILED)
    report, needs = _only_task(name, matches, reports)
    gaps = [need for need in needs if need.status == "gap"]
    if gaps:
        edit = repair.waive(report, gaps, reason, Files().text(report.manifest) or "")
        save(report.manifest, edit.old, edit.new)
    labels = [gap.symbol.label for gap in gaps]
    if form is Format.json:
        show_json({"version": VERSION, "id": report.id, "path": str(report.manifest), "waived": labels})
    else:
        show(
            [
                f"{Place(report.manifest)}: waived {', '.join(labels)}"
                if gaps
                else f"`{name}` is already waived"
            ]
        )


def _only_task(
    name: str, matches: list[tuple[Report, list[Need]]], reports: list[Report]
) -> tuple[Report, list[Need]]:
    from specgap.tasks.manifest import suggest

    with_gaps = [match for match in matches if any(need.status == "gap" for need in match[1])]
    if len(with_gaps) > 1:
        raise SpecgapError(
            f"`{name}` is a gap in {', '.join(report.id for report, _ in with_gaps)}; choose with --task"
        )
    waived = [match for match in matches if any(need.status == "waived" for need in match[1])]
    if with_gaps or waived:
        return (with_gaps or waived)[0]
    if matches:
        raise SpecgapError(f"`{name}` is not a gap: the task states it")
    names = sorted({gap.symbol.name for report in reports for gap in report.gaps})
    raise SpecgapError(f"`{name}` is not a gap; {suggest(name, names) if names else 'there are none'}")
