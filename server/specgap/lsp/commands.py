"""The commands that edit files, as edits for the client to apply."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from specgap.model import Need, Report, SpecgapError
from specgap.repair import addendum, waiver
from specgap.repair.edit import Edit
from specgap.tasks.scaffold import scaffold
from specgap.trees.files import Files

FIX, WAIVE, INIT = "specgap.fix", "specgap.waive", "specgap.init"
PROVE = "specgap.prove"
SAVE = "specgap.save"
"""An extended client's own command."""


@dataclass
class Target:
    """A task by its `path`, and perhaps a gap in it. With no path, every task."""

    path: str | None = None
    name: str | None = None
    module: str | None = None
    owner: str | None = None
    reason: str = ""
    preview: bool = False


@dataclass
class NewTask:
    path: str
    base: str | None = None
    commit: str | None = None
    repo: str | None = None


def target_of(report: Report, need: Need) -> dict[str, str | None]:
    symbol = need.symbol
    return {"path": str(report.home), "name": symbol.name, "module": symbol.module, "owner": symbol.owner}


def fix(reports: Mapping[Path, Report], target: Target) -> list[Edit]:
    if target.name:
        edits = [addendum.state(*gaps_of(reports, target))]
    else:
        chosen = [task_at(reports, target)] if target.path else [reports[home] for home in sorted(reports)]
        edits = [addendum.fix(report) for report in chosen if not report.errors]
    by_file: dict[Path | None, Edit] = {}
    for edit in filter(None, edits):
        first = by_file.setdefault(edit.file, edit)
        by_file[edit.file] = Edit(edit.file, first.old, edit.onto(first.new) or first.new)
    return list(by_file.values())


def waive(reports: Mapping[Path, Report], target: Target, files: Files) -> list[Edit]:
    report, gaps = gaps_of(reports, target)
    return [waiver.waive(report, gaps, target.reason, files.text(report.manifest) or "")]


def init(task: NewTask, repos: Path | None) -> list[Edit]:
    folder = Path(task.path)
    files = scaffold(folder, task.repo, task.base, task.commit, repos, start=folder)
    return [Edit(path, "", text) for path, text in files.items()]


def task_at(reports: Mapping[Path, Report], target: Target) -> Report:
    """The task at the path, or the one that the file at the path belongs to."""
    path = Path(target.path or "")
    report = next((reports[folder] for folder in (path, *path.parents) if folder in reports), None)
    using = (
        r for r in reports.values() if any(u.place and u.place.file == path for n in r.needs for u in n.uses)
    )
    report = report or next(using, None)
    if report is None:
        raise SpecgapError(f"{path} is not part of a task")
    if report.errors:
        raise report.errors[0]
    return report


def gaps_of(reports: Mapping[Path, Report], target: Target) -> tuple[Report, list[Need]]:
    report = task_at(reports, target)
    gaps = [
        gap
        for gap in report.gaps
        if gap.symbol.name == target.name
        and target.module in (None, gap.symbol.module)
        and target.owner in (None, gap.symbol.owner)
    ]
    if not gaps:
        raise SpecgapError(f"`{target.name}` is not a gap of {report.id}")
    return report, gaps
