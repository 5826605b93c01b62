"""What mending one task takes: stating its gaps, or no longer scoring the tests that they block."""

from dataclasses import dataclass, field
from pathlib import Path

from specgap.model import Place, Report, SpecgapError
from specgap.positions import differing
from specgap.repair import addendum
from specgap.repair.edit import Edit
from specgap.tasks.rows import RowTask
from specgap.tasks.rows.containers.record import Fields
from specgap.tasks.task import FolderSource, Source
from specgap.trees.files import Files


@dataclass(frozen=True)
class Loss:
    """The tests that a task loses. `failing_left` is None if it does not say which fail at the base."""

    dropped: tuple[str, ...]
    scored_left: int
    failing_left: int | None

    @property
    def is_fatal(self) -> bool:
        """Whether no test is left that tells a solution from doing nothing."""
        return self.scored_left == 0 or self.failing_left == 0


@dataclass(frozen=True)
class Repair:
    """`edits` are of the task's files, and `fields` the new values in its row."""

    diff: str
    edits: dict[Path, Edit] = field(default_factory=dict)
    fields: Fields = field(default_factory=dict)
    loss: Loss | None = None


def state_gaps(source: Source, report: Report, edited: dict[Path, str]) -> Repair | None:
    """`edited` has the texts of the files so far, as tasks may share one."""
    edit = addendum.fix(report)
    if edit is None:
        return None
    if edit.file:
        merged = _merged(edit, edited.get(edit.file, edit.old))
        edited[edit.file] = merged.new
        return Repair(edit.diff(str(Place(edit.file))), {edit.file: merged})
    if not isinstance(source, RowTask):
        raise SpecgapError("its text cannot be edited", Place(report.home))
    return Repair(edit.diff(report.id), fields=source.with_text(Files(), edit.new))


def drop_blocked(source: Source, report: Report, ids: frozenset[str], edited: dict[Path, str]) -> Repair:
    files = Files(dict(edited))
    scored = list(source.brief(files).scored or ())
    left = [test for test in scored if test not in ids]
    dropped = tuple(sorted(ids))
    if isinstance(source, RowTask):
        loss = Loss(dropped, len(left), len(set(source.failing()) - ids))
        listing = Edit(None, "\n".join(scored), "\n".join(left))
        return Repair(listing.diff(report.id), fields=source.without_scored(ids), loss=loss)
    if not isinstance(source, FolderSource):
        raise SpecgapError("its list of scored tests cannot be edited", Place(report.home))
    failing = source.failing(files)
    loss = Loss(dropped, len(left), None if failing is None else len(set(failing).intersection(left)))
    texts = source.without_scored(files, ids)
    edits = {file: Edit(file, files.text(file) or "", text) for file, text in texts.items()}
    edited.update(texts)
    diff = "".join(edit.diff(str(Place(file))) for file, edit in edits.items())
    return Repair(diff, edits, loss=loss)


def _merged(edit: Edit, current: str) -> Edit:
    """The edit as one of the current text, unless that has changed in the same place."""
    if current in (edit.old, edit.new):
        return Edit(edit.file, current, edit.new)
    first, second = sorted(differing(edit.old, text) for text in (current, edit.new))
    if first[1] >= second[0]:
        return edit
    old = edit.old
    parts = (old[: first[0]], first[2], old[first[1] : second[0]], second[2], old[second[1] :])
    return Edit(edit.file, current, "".join(parts))
