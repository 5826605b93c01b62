"""`specgap waive`"""

from pathlib import Path

import click

from specgap.cli import options
from specgap.cli.common import FAILED, audit, complain_of_errors, show, show_json
from specgap.model import Confidence, Need, Place, Report, SpecgapError


@click.command()
@click.argument("name")
@options.path
@click.option("--reason", required=True, help="Why a solver can do without being told.")
@click.option("--task", metavar="ID", help="The task, if several have this gap.")
@click.option("--module", help="Only the gap in this module.")
@click.option("--owner", help="Only the gap of this type or callable.")
@options.form("text", "json")
@options.repos
@options.min_confidence
def waive(
    name: str,
    path: Path,
    reason: str,
    task: str | None,
    module: str | None,
    owner: str | None,
    form: str,
    repos: Path | None,
    min_confidence: Confidence,
) -> None:
    """Accept a gap, with a reason, in specgap.toml.

    NAME is the gap's, such as valueSSE or Pool.Reset. PATH is a task, a folder of tasks or a data set.
    """
    from specgap.audit.waivers import covers
    from specgap.model import Waiver
    from specgap.repair import waiver as repair
    from specgap.repair.edit import save
    from specgap.report.data import VERSION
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
        raise SystemExit(FAILED)
    report, needs = _only_task(name, matches, reports)
    gaps = [need for need in needs if need.status == "gap"]
    if gaps:
        edit = repair.waive(report, gaps, reason, Files().text(report.manifest) or "")
        save(report.manifest, edit.old, edit.new)
    labels = [gap.symbol.label for gap in gaps]
    if form == "json":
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
