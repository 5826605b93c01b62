"""What mending one task takes: stating its gaps, or no longer scoring the tests that they block."""

from dataclasses import dataclass, field
from pathlib import Path

from specgap.model import Place, Report, SpecgapError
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


def state_gaps(source: Source, report: Report) -> Repair | None:
    edit = addendum.fix(report)
    if edit is None:
        return None
    if edit.file:
        return Repair(edit.diff(str(Place(edit.file))), {edit.file: edit})
    if not isinstance(source, RowTask):
        raise SpecgapError("its text cannot be edited", Place(report.home))
    return Repair(edit.diff(report.id), fields=source.with_text(Files(), edit.new))


def drop_blocked(source: Source, report: Report, edited: dict[Path, str]) -> Repair | None:
    """None if it lists no blocked test. `edited` has the files' texts so far, as tasks may share a list."""
    ids = frozenset(report.blocked_ids)
    if not ids:
        return None
    scored = list(source.brief(Files()).scored or ())
    left = [test for test in scored if test not in ids]
    if isinstance(source, RowTask):
        loss = Loss(report.blocked_ids, len(left), len(set(source.failing()) - ids))
        listing = Edit(None, "\n".join(scored), "\n".join(left))
        return Repair(listing.diff(report.id), fields=source.without_scored(ids), loss=loss)
    if not isinstance(source, FolderSource):
        raise SpecgapError("its list of scored tests cannot be edited", Place(report.home))
    files = Files(dict(edited))
    texts = source.without_scored(files, ids)
    edits = {file: Edit(file, files.text(file) or "", text) for file, text in texts.items()}
    edited.update(texts)
    diff = "".join(edit.diff(str(Place(file))) for file, edit in edits.items())
    return Repair(diff, edits, loss=Loss(report.blocked_ids, len(left), None))
