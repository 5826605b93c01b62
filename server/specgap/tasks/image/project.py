"""A task's base, tests and solution, out of its Dockerfile and its two scripts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from specgap.languages import language_of
from specgap.model import Place, SpecgapError
from specgap.tasks.image.dockerfile import build, without_ignored
from specgap.tasks.image.machine import Clone, Doubt, Machine
from specgap.tasks.image.scripts import Scripts
from specgap.tasks.image.trees import Empty, Moved, Written, below
from specgap.tasks.manifest import MANIFEST
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from specgap.trees.overlay import Change, Overlay
from specgap.trees.tree import Tree, decode, join

TESTS, SOLUTION, USUAL_ROOT = "tests", "solution", "app"
SEARCH_PATH = re.compile(r"(?m)^[ \t]*sys\.path\.(?:append|insert)\((.*)")
IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) +(\w+)")
ABSOLUTE = r"""["'](/[\w./-]*)["']"""
ASSIGNED = re.compile(rf"(?m)^[ \t]*(\w+) *= *(?:Path\()?{ABSOLUTE}\)?[ \t\r]*$")
ADVICE = f"; add `tests = ` with a patch or a folder under `[task]` in the task's {MANIFEST}"
INSTALLED = "installed-requirements.txt"
"""Tells the Python reader which imports are of something other than the project."""


@dataclass(frozen=True)
class Project:
    """The `tests` folders are laid over each other at /tests. `workdir` overrides the Dockerfile's."""

    files: Files
    dockerfile: Path
    context: Path
    tests: Sequence[Path]
    test_script: Path
    solution_script: Path
    workdir: str | None = None
    doubt: Doubt | None = None

    @cached_property
    def clone(self) -> Clone | None:
        """The repository that the Dockerfile clones, if that is where the work is."""
        image = self._sketch
        wanted = [*self._search_paths, image.cwd]
        around = (c for c in image.clones if any(below(path, c.folder) is not None for path in wanted))
        return next(around, None) or next((c for c in image.clones if below(c.folder, self._folder)), None)

    @cached_property
    def root(self) -> str:
        """The folder of the container that stands for the repository."""
        clone = self.clone
        is_whole = clone and all(below(path, clone.folder) is not None for path in self._search_paths)
        return clone.folder if clone and is_whole else self._folder

    def base(self, cloned: Tree | None) -> Tree | Doubt:
        clone = self.clone
        image = self._build((clone.folder, cloned) if clone and cloned else None)
        if cloned:
            image.doubts = [doubt for doubt in image.doubts if doubt.path]
        others = (c for c in image.clones if c != clone and below(c.folder, self.root) is not None)
        image.doubts += [Doubt(c.folder, "a second repository is cloned here", c.place) for c in others]
        if doubt := self.doubt or image.doubt_about(self.root):
            return doubt
        base = image.tree(self.root)
        names = {*image.installed, *self._tested(base)[1].installed, *self._modules_elsewhere(image)}
        names.update(self._foreign_imports(base))
        return Overlay(base, {INSTALLED: Written("\n".join(sorted(names)).encode())})

    def staged(self, base: Tree, folder: Path, script: str) -> Tree | Doubt:
        """The base once a folder is copied to the working folder, and a script in it has been read."""
        start = self._started(base)
        machine = start.fork()
        machine.copy(FolderTree(folder, self.files), "", machine.cwd)
        Scripts(machine).read(self._script(folder / script), folder / script)
        return machine.doubt_about(self.root) or Overlay(base, machine.change(self.root, start))

    def test_files(self, base: Tree) -> tuple[Change, list[SpecgapError]]:
        """What the script puts in the project, and in `tests/` whatever it runs from where it is."""
        start, machine = self._tested(base)
        written = {path: tree for path, tree in machine.change(self.root, start).items() if tree}
        # What it copies about within the project is the solver's work, and the rest is logs and reports.
        originals = {path: tree.file(path) for path, tree in written.items()}
        stored = {self._stored_tests.file(path) for path in self._stored_tests.walk()}
        placed = {
            path: tree
            for path, tree in written.items()
            if originals[path] in stored or (language_of(path) and originals[path] is None)
        }
        copied = {originals[path] for path in placed}
        problems = []
        for doubt in machine.doubts:
            problems.append(SpecgapError(f"the tests cannot be known: {doubt.cause}{ADVICE}", doubt.place))
        for path in self._stored_tests.walk():
            language, tree = language_of(path), Moved(self._stored_tests, path, join(TESTS, path))
            if self._stored_tests.file(path) in copied:
                continue
            if language and not path.endswith(".py"):
                cause = f"the tests cannot be known: no script puts `{path}` in the project{ADVICE}"
                problems.append(SpecgapError(cause, Place(self._stored_tests.file(path) or self.test_script)))
            placed.setdefault(join(TESTS, path), tree)
        return placed, problems[:1]

    def solution(self, base: Tree) -> Change | None:
        """None unless all that the script does to the code can be told."""
        start, machine = self._solved(base)
        is_cloned = any(below(clone.folder, self.root) is not None for clone in machine.clones)
        return None if is_cloned or machine.doubt_about(self.root) else machine.change(self.root, start)

    def _solved(self, base: Tree) -> tuple[Machine, Machine]:
        start = self._started(base)
        if self.solution_script.parent.name == SOLUTION:
            start.copy(FolderTree(self.solution_script.parent, self.files), "", SOLUTION)
        machine = start.fork()
        if self.solution_script.suffix == ".sh":
            Scripts(machine, f"/{SOLUTION}").read(self._script(self.solution_script), self.solution_script)
        return start, machine

    def _tested(self, base: Tree) -> tuple[Machine, Machine]:
        start = self._started(base)
        start.copy(self._stored_tests, "", TESTS)
        start.variables.setdefault("TEST_DIR", f"/{TESTS}")
        machine = start.fork()
        Scripts(machine, f"/{TESTS}").read(self._script(self.test_script), self.test_script)
        # Any other doubt is about the solver's work, which is not there yet, or about the runner's set-up.
        machine.doubts = [doubt for doubt in machine.doubts if doubt.is_patch]
        return start, machine

    def _started(self, base: Tree) -> Machine:
        machine = self._sketch.fork()
        machine.files = {path: tree for path, tree in machine.files.items() if below(path, self.root) is None}
        machine.mount, machine.doubts, machine.clones = (self.root, base), [], []
        machine.cwd = machine.cwd or self.root
        return machine

    @cached_property
    def _sketch(self) -> Machine:
        """The image without the repository that it clones."""
        return self._build(None)

    def _build(self, mount: tuple[str, Tree] | None) -> Machine:
        context = without_ignored(FolderTree(self.context, self.files))
        machine = build(self._script(self.dockerfile), self.dockerfile, context, mount)
        machine.cwd = machine.path(self.workdir or ".")
        return machine

    @cached_property
    def _folder(self) -> str:
        shared = posixpath.commonpath(self._search_paths) if self._search_paths else ""
        return shared or self._sketch.cwd or USUAL_ROOT

    @cached_property
    def _stored_tests(self) -> Tree:
        trees = [FolderTree(folder, self.files) for folder in self.tests]
        return Overlay(Empty(), {path: tree for tree in trees for path in tree.walk()})

    @cached_property
    def _search_paths(self) -> list[str]:
        """The folders, other than their own, from which the tests import."""
        found = [path for source in self._python_tests for path in _added_paths(source)]
        lists = re.findall(r"""PYTHONPATH=["']?([^\s"']+)""", self._script(self.test_script))
        lists.append(self._sketch.variables.get("PYTHONPATH", ""))
        found += [path for listed in lists for path in listed.split(":") if re.fullmatch(r"/[\w./-]+", path)]
        paths = dict.fromkeys(map(Machine().path, found))
        return [path for path in paths if path and below(path, TESTS) is None]

    @cached_property
    def _python_tests(self) -> list[str]:
        tests = self._stored_tests
        return [decode(tests.read(path) or b"") for path in tests.walk() if path.endswith(".py")]

    def _foreign_imports(self, base: Tree) -> set[str]:
        """A solver may install or clone what the tests import. Only what the reference writes is its own."""
        script = self._script(self.solution_script)
        if not script.strip():
            return set()
        start, machine = self._solved(base)
        written = [join(self.root, path) for path in machine.change(self.root, start)]
        written += [doubt.path for doubt in machine.doubts]
        own = {
            part
            for path in written
            if path.endswith(".py") and all(below(path, clone.folder) is None for clone in machine.clones)
            for part in (below(path, self.root) or "").removesuffix(".py").split("/")
        }
        own.update([] if machine.clones else re.findall(r"(?<![\w-])(\w+)\.py\b", script))
        return {name for source in self._python_tests for name in IMPORT.findall(source)} - own

    def _modules_elsewhere(self, image: Machine) -> Iterator[str]:
        for path in image.files:
            if path.endswith(".py") and below(path, self.root) is None:
                yield from path.removesuffix(".py").split("/")[1:]
        yield from (clone.folder.rpartition("/")[2] for clone in image.clones if clone != self.clone)

    def _script(self, path: Path) -> str:
        return decode(self.files.read(path) or b"")


def _added_paths(source: str) -> Iterator[str]:
    names: set[str] = set()
    for arguments in SEARCH_PATH.findall(source):
        if "+" not in arguments:
            yield from (written := re.findall(ABSOLUTE, arguments))
            names.update([] if written else re.findall(r"[A-Za-z_]\w*", arguments))
    yield from (path for name, path in ASSIGNED.findall(source) if name in names)
