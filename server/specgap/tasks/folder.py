"""A task that is a folder, laid out by convention or described by `specgap.toml`."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from specgap.model import Document, Place, SpecgapError
from specgap.positions import Lines
from specgap.tasks.inline import with_inline_tests
from specgap.tasks.lists import without_lines, without_toml_items
from specgap.tasks.manifest import MANIFEST, ChangeTable, Manifest, TaskTable, read_manifest, read_settings
from specgap.tasks.repositories import find_commit, find_repository, is_named
from specgap.tasks.split import split_change
from specgap.tasks.task import Brief, Code, Origin
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files, absolute
from specgap.trees.folder import FolderTree
from specgap.trees.overlay import Change
from specgap.trees.patch import apply_patch
from specgap.trees.tree import Tree
from specgap.trees.worktree import worktree_change

WORKTREE = "worktree"
TEXT = "task.md"


def default_text(folder: Path) -> str:
    """`task.md`, in whichever letter case the folder has it."""
    if (folder / TEXT).exists():
        return TEXT
    return next((path.name for path in folder.glob("[Tt][Aa][Ss][Kk].[Mm][Dd]")), TEXT)


@dataclass(frozen=True)
class FolderTask:
    home: Path

    @property
    def manifest(self) -> Path:
        return self.home / MANIFEST

    @property
    def default_id(self) -> str:
        return self.home.name

    @property
    def record(self) -> None:
        return None

    def origin(self, files: Files) -> Origin | None:
        return _Reader(self.home, files).origin()

    def brief(self, files: Files) -> Brief:
        return _Reader(self.home, files).brief()

    def code(self, files: Files, repos: Path | None) -> Code:
        return _Reader(self.home, files).code(repos)

    def without_scored(self, files: Files, ids: Set[str]) -> Mapping[Path, str]:
        return _Reader(self.home, files).without_scored(ids)


class _Reader:
    def __init__(self, folder: Path, files: Files) -> None:
        self._folder = folder
        self._files = files
        self._manifest = read_manifest(folder, files) or Manifest(folder / MANIFEST, Lines(""))
        self._table = self._manifest.contents.task or TaskTable()
        self._text_name = self._table.text or default_text(folder)
        self._problems: list[SpecgapError] = []

    def origin(self) -> Origin | None:
        base, change = self._table.base, self._table.change
        if isinstance(base, str) or not is_named(base.repo, self._folder):
            return None
        revisions = (base.rev, change.rev if isinstance(change, ChangeTable) else None)
        return Origin(base.repo, tuple(filter(None, revisions)))

    def brief(self) -> Brief:
        table = self._table
        settings = read_settings(self._folder, self._files)
        text = Document(self._text("text", self._text_name), self._path(self._text_name))
        addendum = None
        if table.addendum and (path := self._path(table.addendum)) != text.file:
            if path.name == MANIFEST:
                raise SpecgapError(
                    "the addendum is for solvers, and needs a file of its own", self._at("addendum")
                )
            addendum = Document(self._files.text(path) or "", path)
        return Brief(
            table.id or self._folder.name,
            text,
            settings,
            addendum,
            self._scored(),
            table.strip_comments,
            after=tuple(FolderTask(self._path(name)) for name in table.after),
        )

    def code(self, repos: Path | None) -> Code:
        table = self._table
        base = self._base(repos)
        solution: Change | None
        if table.change:
            tests, solution = split_change(self._whole_change(table.change, base), table.test_files)
        else:
            named = table.tests or self._present("tests", "test.patch")
            tests = self._change("tests", named, base) if named else {}
            named = table.solution or self._present("solution", "solution.patch")
            solution = self._change("solution", named, base) or None if named else None
        code = with_inline_tests(Code(base, tests, solution, tuple(self._problems), table.change == WORKTREE))
        if not code.tests and not code.problems and table.change != WORKTREE:
            advice = "; list unusual test paths under `test_files`" if table.change else ""
            if not (table.change or table.tests):
                advice = "; put them in `tests/` or `test.patch`"
            raise SpecgapError(
                f"the task has no test files{advice}", self._at("change" if table.change else "tests")
            )
        return code

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        listed = self._table.scored
        if listed is None or ids.isdisjoint(self._scored() or ()):
            return {}
        if isinstance(listed, str):
            return {self._path(listed): without_lines(self._text("scored", listed), ids)}
        return {self._manifest.path: without_toml_items(self._manifest.lines.text, "task", "scored", ids)}

    def _scored(self) -> dict[str, Place | None] | None:
        listed = self._table.scored
        if listed is None:
            return None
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
            raise SpecgapError("`scored` lists no tests; leave it out to score them all", self._at("scored"))
        return scored

    def _base(self, repos: Path | None) -> Tree:
        base, change = self._table.base, self._table.change
        if isinstance(base, str):
            if not self._files.is_folder(self._path(base)):
                raise SpecgapError(f"the base folder `{base}` does not exist", self._at("base"))
            return FolderTree(self._path(base), self._files)
        repository = find_repository(base.repo, self._folder, self._files, repos, self._at("repo"))
        revision = base.rev or (f"{change.rev}^" if isinstance(change, ChangeTable) else None)
        if revision is None:
            raise SpecgapError("`base` needs a `rev`", self._at("base"))
        return find_commit(
            repository, revision, self._files, self._manifest.value(revision.removesuffix("^"))
        )

    def _whole_change(self, change: str | ChangeTable, base: Tree) -> Change:
        if isinstance(change, str) and change != WORKTREE:
            return self._change("change", change, base)
        if not isinstance(base, CommitTree):
            raise SpecgapError('this `change` needs `base = { repo = "…", rev = "…" }`', self._at("change"))
        if isinstance(change, ChangeTable):
            commit = find_commit(base.repository, change.rev, self._files, self._manifest.value(change.rev))
            return commit.change_from(base)
        if base.repository.checkout is None:
            raise SpecgapError(
                f"{base.repository.path} is bare, so it has no working tree", self._at("change")
            )
        own = (MANIFEST, self._text_name, self._table.addendum, self._table.scored)
        apart = [self._path(name) for name in own if isinstance(name, str)]
        return worktree_change(base, base.repository.checkout, self._files, apart)

    def _change(self, key: str, name: str, base: Tree) -> Change:
        """The files of a folder, or what a patch changes."""
        path = self._path(name)
        if self._files.is_folder(path):
            folder = FolderTree(path, self._files)
            found = dict.fromkeys(folder.walk(), folder)
            cause = f"is a link to a folder, or out of `{name}`, and is not followed; put a copy there"
            self._problems += [SpecgapError(cause, Place(link)) for link in folder.unfollowed]
            return found
        data = self._files.read(path)
        if data is None:
            raise SpecgapError(
                f"the task's {key} should be a folder or patch at `{name}`, which does not exist",
                self._at(key),
            )
        change, problems = apply_patch(data.decode(errors="surrogateescape"), base, path)
        self._problems += problems
        return change

    def _present(self, folder: str, patch: str) -> str | None:
        has_folder, has_patch = (
            self._files.is_folder(self._path(folder)),
            self._files.is_file(self._path(patch)),
        )
        if has_folder and has_patch:
            cause = (
                f"the task has both `{folder}/` and `{patch}`; choose one with `{folder} = ` in {MANIFEST}"
            )
            raise SpecgapError(cause, self._at(folder))
        return folder if has_folder else patch if has_patch else None

    def _text(self, key: str, name: str) -> str:
        text = self._files.text(self._path(name))
        if text is None:
            raise SpecgapError(f"the `{key}` file `{name}` does not exist", self._at(key))
        return text

    def _path(self, name: str) -> Path:
        return absolute(self._folder / name)

    def _at(self, key: str) -> Place:
        """The key in the manifest or, in a folder without one, the text, which an editor can show."""
        return self._manifest.key(key) if self._manifest.lines.text else Place(self._path(self._text_name))
