"""A task that is a folder, in any format. What `[task]` in its `specgap.toml` says overrides the format."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from specgap.model import Document, Place, SpecgapError
from specgap.positions import Lines
from specgap.tasks.harbor import Harbor, HarborStep
from specgap.tasks.inline import with_inline_tests
from specgap.tasks.layout import Layout
from specgap.tasks.lists import without_lines, without_toml_items
from specgap.tasks.manifest import MANIFEST, ChangeTable
from specgap.tasks.plain import Plain
from specgap.tasks.repositories import find_commit, find_repository, is_named
from specgap.tasks.split import split_change
from specgap.tasks.swechain import ChainStep
from specgap.tasks.swemilestone import Milestone
from specgap.tasks.task import Brief, Code, Origin
from specgap.tasks.taskrepo import TaskRepo
from specgap.tasks.terminalbench import TerminalBench
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files
from specgap.trees.overlay import Change, Overlay
from specgap.trees.roots import Roots
from specgap.trees.tree import Tree
from specgap.trees.worktree import worktree_change

WORKTREE = "worktree"
TEXT = Plain.TEXT
FORMATS: tuple[type[Layout], ...] = (Harbor, HarborStep, TaskRepo, TerminalBench, Milestone, ChainStep)


def layout_of(folder: Path, files: Files) -> Layout:
    """The benchmark format that the folder is in, or else our own."""
    layouts = (layout(folder, files) for layout in FORMATS)
    return next((layout for layout in layouts if layout.fits()), Plain(folder, files))


def default_text(folder: Path) -> Path:
    return layout_of(folder, Files()).text_file


@dataclass(frozen=True)
class FolderTask:
    """`named` is the folder in which the user had it looked for. That is one of its roots."""

    home: Path
    named: Path | None = field(default=None, compare=False)

    @property
    def manifest(self) -> Path:
        return self.home / MANIFEST

    @property
    def default_id(self) -> str:
        return layout_of(self.home, Files()).id

    @property
    def record(self) -> None:
        return None

    def origin(self, files: Files) -> Origin | None:
        return _Reader(self, files).origin()

    def brief(self, files: Files) -> Brief:
        return _Reader(self, files).brief()

    def code(self, files: Files, repos: Path | None) -> Code:
        return _Reader(self, files).code(repos)

    def without_scored(self, files: Files, ids: Set[str]) -> Mapping[Path, str]:
        return _Reader(self, files).without_scored(ids)

    def failing(self, files: Files) -> Sequence[str] | None:
        return _Reader(self, files).failing()


class _Reader:
    def __init__(self, task: FolderTask, files: Files) -> None:
        self._folder, self._named = task.home, task.named
        found = layout_of(task.home, files.within(None))
        self._files = files.within(Roots(found.root, task.named))
        self._layout = layout = type(found)(task.home, self._files)
        self._manifest, self._table, self._path = layout.manifest, layout.table, layout.path
        self._text_file = layout.path(self._table.text) if self._table.text else layout.text_file

    def origin(self) -> Origin | None:
        base, change = self._table.base, self._table.change
        if base is None:
            return self._layout.origin()
        if isinstance(base, str) or not is_named(base.repo, self._folder):
            return None
        revisions = (base.rev, change.rev if isinstance(change, ChangeTable) else None)
        return Origin(base.repo, tuple(filter(None, revisions)))

    def brief(self) -> Brief:
        table, layout = self._table, self._layout
        if self._text_file == layout.text_file and not isinstance(layout, Plain):
            text = layout.document()
        else:
            text = Document(self._text("text", table.text or self._text_file.name), self._text_file)
        addendum = None
        if table.addendum and (path := self._path(table.addendum)) != text.file:
            if path.name == MANIFEST:
                cause = "the addendum is for solvers, and needs a file of its own"
                raise SpecgapError(cause, layout.at("addendum"))
            addendum = Document(self._files.text(path) or "", path)
        earlier = map(self._path, table.after) if table.after else layout.after()
        return Brief(
            table.id or layout.id,
            text,
            layout.settings,
            addendum,
            self._scored(),
            table.strip_comments,
            after=tuple(FolderTask(folder, self._named) for folder in earlier),
            failing=tuple(self.failing() or ()),
            image=layout.image(),
        )

    def failing(self) -> Sequence[str] | None:
        return self._layout.failing() if self._layout.table.scored is None else None

    def code(self, repos: Path | None) -> Code:
        table, layout = self._table, self._layout
        base = self._base(repos)
        tests, solution = self._changes(base)
        code = with_inline_tests(
            Code(base, tests, solution, tuple(layout.problems), table.change == WORKTREE)
        )
        if not (code.tests or code.problems or code.is_draft or layout.MAY_KEEP_TESTS):
            advice = "; list unusual test paths under `test_files`" if table.change else ""
            if not (table.change or table.tests) and isinstance(layout, Plain):
                advice = "; put them in `tests/` or `test.patch`"
            place = layout.at("change" if table.change else "tests")
            raise SpecgapError(f"the task has no test files{advice}", place)
        return code

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        listed = self._table.scored
        if ids.isdisjoint(self._scored() or ()):
            return {}
        if listed is None:
            return self._layout.without_scored(ids)
        if isinstance(listed, str):
            return {self._path(listed): without_lines(self._text("scored", listed), ids)}
        return {self._manifest.path: without_toml_items(self._manifest.lines.text, "task", "scored", ids)}

    def _scored(self) -> dict[str, Place | None] | None:
        listed = self._table.scored
        if listed is None:
            return dict.fromkeys(self._layout.scored()) or None
        scored: dict[str, Place | None]
        if isinstance(listed, tuple):
            scored = {test: self._manifest.value(test) for test in listed}
        else:
            lines, path = Lines(self._text("scored", listed)), self._path(listed)
            scored = {
                test: Place(path, lines.whole_line(number))
                for number in range(1, lines.position(len(lines.text))[0] + 1)
                if (test := lines.line(number).strip()) and not test.startswith("#")
            }
        if not scored:
            cause = "`scored` lists no tests; leave it out to score them all"
            raise SpecgapError(cause, self._layout.at("scored"))
        return scored

    def _base(self, repos: Path | None) -> Tree:
        base, change, layout = self._table.base, self._table.change, self._layout
        if base is None:
            return layout.base(
                repos, lambda folder: _Reader(FolderTask(folder, self._named), self._files)._solved(repos)
            )
        if isinstance(base, str):
            return layout.base_folder(base)
        repository = find_repository(base.repo, self._folder, self._files, repos, layout.at("repo"))
        revision = base.rev or (f"{change.rev}^" if isinstance(change, ChangeTable) else None)
        if revision is None:
            raise SpecgapError("`base` needs a `rev`", layout.at("base"))
        place = self._manifest.value(revision.removesuffix("^"))
        return find_commit(repository, revision, self._files, place)

    def _solved(self, repos: Path | None) -> Tree:
        """What a later task starts from."""
        base = self._base(repos)
        solution = self._changes(base)[1]
        if self._layout.problems:
            raise self._layout.problems[0]
        if solution is None:
            cause = f"the base cannot be known: the solution of `{self._layout.id}` cannot be read"
            advice = f"add `solution = ` with a patch or folder under `[task]` in its {MANIFEST}"
            raise SpecgapError(f"{cause}; {advice}", self._layout.at("solution"))
        return Overlay(base, solution)

    def _changes(self, base: Tree) -> tuple[Change, Change | None]:
        table, layout = self._table, self._layout
        if table.change:
            return split_change(self._whole_change(table.change, base), table.test_files)
        tests = layout.change("tests", table.tests, base) if table.tests else layout.tests(base)
        solution = (
            layout.change("solution", table.solution, base) if table.solution else layout.solution(base)
        )
        return tests, solution or None

    def _whole_change(self, change: str | ChangeTable, base: Tree) -> Change:
        if isinstance(change, str) and change != WORKTREE:
            return self._layout.change("change", change, base)
        place = self._layout.at("change")
        if not isinstance(base, CommitTree):
            raise SpecgapError('this `change` needs `base = { repo = "…", rev = "…" }`', place)
        if isinstance(change, ChangeTable):
            commit = find_commit(base.repository, change.rev, self._files, self._manifest.value(change.rev))
            return commit.change_from(base)
        if base.repository.checkout is None:
            raise SpecgapError(f"{base.repository.path} is bare, so it has no working tree", place)
        own = (MANIFEST, self._table.addendum, self._table.scored)
        apart = [self._text_file, *(self._path(name) for name in own if isinstance(name, str))]
        return worktree_change(base, base.repository.checkout, self._files, apart)

    def _text(self, key: str, name: str) -> str:
        text = self._files.text(self._path(name))
        if text is None:
            raise SpecgapError(f"the `{key}` file `{name}` does not exist", self._layout.at(key))
        return text
