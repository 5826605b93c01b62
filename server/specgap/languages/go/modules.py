"""Which import paths lead into the repository, and to which folder."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from specgap.languages.go.gopath import infer_root
from specgap.languages.go.paths import below
from specgap.languages.go.stdlib import STANDARD_ROOTS
from specgap.trees.tree import Tree, ancestors, decode, join


class Module(NamedTuple):
    """`sources` maps each module path that this one can import to its folder, or a dependency's to None."""

    folder: str
    path: str | None
    sources: dict[str, str | None]


class Modules:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_folder: dict[str, Module] = {}

    def locate(self, importer: str, import_path: str) -> str | None:
        """The folder that an import in the folder `importer` means. None if it is not first-party."""
        if import_path.startswith("."):
            return _resolve(importer, import_path)
        sources = self._around(importer).sources
        module_path = next((prefix for prefix in ancestors(import_path) if prefix in sources), None)
        if module_path is None or (folder := sources[module_path]) is None:
            return None
        rest = below(module_path, import_path)
        # `module/v2/pool` is either a new folder or the same module after a new major version.
        major = re.match(r"v(?:[2-9]|[1-9]\d+)(?=/|$)", rest)
        if major and major[0] not in self._tree.listing(folder).folders:
            return None
        return join(folder, rest).rstrip("/")

    def is_dependency(self, importer: str, import_path: str) -> bool:
        """Whether an import that is not first-party will stay so, whatever a solution does to go.mod."""
        module = self._around(importer)
        if "." not in import_path.partition("/")[0]:
            return bool(module.sources) or import_path.partition("/")[0] in STANDARD_ROOTS
        if module.path is None:
            return bool(module.sources)
        return any(module.sources.get(prefix, "") is None for prefix in ancestors(import_path))

    def import_path(self, folder: str) -> str | None:
        """The package's import path, if a go.mod gives it."""
        module = self._around(folder)
        return module.path and join(module.path, below(module.folder, folder)).rstrip("/")

    def _around(self, folder: str) -> Module:
        if folder not in self._by_folder:
            home = self._nearest(folder, "go.mod")
            if home is None:
                self._by_folder[folder] = self._without_go_mod
            else:
                self._by_folder[folder] = self._read(home) if home == folder else self._around(home)
        return self._by_folder[folder]

    @cached_property
    def _without_go_mod(self) -> Module:
        root = infer_root(self._tree)
        return Module("", None, {root: ""} if root else {})

    def _read(self, folder: str) -> Module:
        go_mod = list(self._directives(join(folder, "go.mod")))
        sources: dict[str, str | None] = {words[0]: None for verb, words in go_mod if verb == "require"}
        sources |= _replacements(folder, go_mod)
        if (workspace := self._nearest(folder, "go.work")) is not None:
            go_work = list(self._directives(join(workspace, "go.work")))
            sources |= _replacements(workspace, go_work)
            for used in (_resolve(workspace, words[0]) for verb, words in go_work if verb == "use"):
                if used is not None and (used_path := self._module_path(used)):
                    sources[used_path] = used
        if path := self._module_path(folder):
            sources[path] = folder
        return Module(folder, path, sources)

    def _module_path(self, folder: str) -> str | None:
        directives = self._directives(join(folder, "go.mod"))
        return next((words[0] for verb, words in directives if verb == "module"), None)

    def _nearest(self, folder: str, name: str) -> str | None:
        return next((above for above in ancestors(folder) if name in self._tree.listing(above).files), None)

    def _directives(self, path: str) -> Iterator[tuple[str, list[str]]]:
        """The lines of a go.mod or go.work, with those in brackets given their block's verb."""
        block: list[str] = []
        for line in decode(self._tree.read(path) or b"").splitlines():
            words = re.findall(r'[()]|[^\s()"`]+', line.partition("//")[0])
            if words[-1:] == ["("]:
                block = words[:1]
            elif words == [")"]:
                block = []
            elif len(words := block + words) > 1:
                yield words[0], words[1:]


def _replacements(folder: str, directives: list[tuple[str, list[str]]]) -> dict[str, str | None]:
    return {
        words[0]: _resolve(folder, words[-1]) if words[-1].startswith(".") else None
        for verb, words in directives
        if verb == "replace"
    }


def _resolve(folder: str, relative: str) -> str | None:
    """The folder that a relative path leads to. None if it leaves the repository."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return None if path.partition("/")[0] in ("..", "") else "" if path == "." else path
