"""Finding the folders of a package, in whichever source sets have it."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import takewhile

from specgap.languages.java import paths
from specgap.trees.tree import Tree, join

_NO_SOURCE = re.compile(r"(^|/)(\.[^/]*|node_modules|test[dD]ata|src/[^/]+/(resources|webapp))$")
_BUILD_FILES = frozenset({"pom.xml", "build.gradle", "build.gradle.kts"})


class Layout:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._folders: dict[tuple[str, str], list[str]] = {}

    def folders(self, package: str, root: str) -> list[str]:
        """The folders with Java files at a package's path, nearest to the source set at `root` first."""
        if (package, root) not in self._folders:
            tail = package.replace(".", "/")
            roots = self._parents.get(package.partition(".")[0], []) if package else self._plain_roots(root)
            nearest = sorted({root, *roots}, key=lambda other: _distance(root, other))
            folders = (join(each, tail) if tail else each for each in nearest)
            self._folders[package, root] = [folder for folder in folders if self.sources_in(folder)]
        return self._folders[package, root]

    def is_foreign(self, package: str, root: str) -> bool:
        """Whether a test's package is outside the product's namespace, and so may be a dependency's."""
        main, names = paths.in_source_set(root, "main"), package.split(".")
        if not (package and main and any(self._tree.listing(main))):
            return False
        roots = (each for each in self._parents.get(names[0], []) if not paths.is_test(f"{each}/"))
        return not any(any(self._tree.listing(join(each, "/".join(names[:2])))) for each in roots)

    def sources_in(self, folder: str) -> list[str]:
        return [join(folder, name) for name in self._tree.listing(folder).files if name.endswith(".java")]

    def _plain_roots(self, root: str) -> list[str]:
        """Where the default package may be: beside the tests, or in a usual place for code."""
        module = root.rpartition("/")[0]
        return [paths.in_source_set(root, "main") or module, join(module, "src"), join(module, "main")]

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """The folders that hold a folder of each name. The walk stops at a conventional source root."""
        parents = defaultdict(list)
        pending = [""]
        while pending:
            folder = pending.pop()
            files, folders = self._tree.listing(folder)
            for name in folders:
                parents[name].append(folder)
                path = join(folder, name)
                is_output = name in ("build", "target") and not _BUILD_FILES.isdisjoint(files)
                if is_output and "src" not in self._tree.listing(path).folders:
                    continue
                if not (_NO_SOURCE.search(path) or paths.is_conventional_root(folder)):
                    pending.append(path)
        return parents


def _distance(root: str, other: str) -> tuple[bool, int, bool, int, str]:
    shared = sum(takewhile(bool, map(str.__eq__, root.split("/"), other.split("/"))))
    return other != root, -shared, paths.is_test(f"{other}/"), len(other), other
