"""Packages, their targets and their dependencies, as the manifests give them."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from specgap.languages.rust.paths import beside
from specgap.trees.tree import Tree, ancestors, decode, join, parent

Table = dict[str, Any]

_FOLDERS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_DEPENDENCIES = ("dependencies", "dev-dependencies", "dev_dependencies")


class Target(NamedTuple):
    kind: str
    name: str
    root: str


class Packages:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._manifests: dict[str, Table | None] = {}
        self._packages: dict[str, Package] = {}

    def manifest(self, folder: str) -> Table | None:
        """One that does not parse is taken for a package that says nothing."""
        if folder not in self._manifests:
            data = self.tree.read(join(folder, "Cargo.toml"))
            try:
                self._manifests[folder] = None if data is None else tomllib.loads(decode(data))
            except (tomllib.TOMLDecodeError, RecursionError):
                self._manifests[folder] = {"package": {}}
        return self._manifests[folder]

    def at(self, folder: str) -> "Package":
        if folder not in self._packages:
            self._packages[folder] = Package(self, folder)
        return self._packages[folder]

    def owning(self, path: str) -> "Package":
        """The nearest package. One whose manifest is still to be written is known by its folders."""
        folder = next(
            (each for each in ancestors(parent(path)) if "package" in (self.manifest(each) or {})), ""
        )
        package = self.at(folder)
        if any(path.startswith(f"{parent(target.root)}/") for target in package.declared_targets):
            return package
        below = path.removeprefix(folder).strip("/").split("/")[:-1]
        depth = next((at for at, name in enumerate(below) if name in ("src", *_FOLDERS.values())), 0)
        return self.at(beside(folder, "/".join(below[:depth]) or "."))


class Package:
    def __init__(self, packages: Packages, folder: str) -> None:
        self._packages = packages
        self.folder = folder
        self._manifest = packages.manifest(folder) or {}
        self._own = _table(self._manifest, "package")
        self.name = _text(self._own, "name") or folder.rpartition("/")[2] or "crate"
        library = _table(self._manifest, "lib")
        root = beside(folder, _text(library, "path") or "src/lib.rs")
        self.library = Target("lib", (_text(library, "name") or self.name).replace("-", "_"), root)

    @cached_property
    def is_2015(self) -> bool:
        if _table(self._own, "edition"):
            return _text(_table(self._workspace[1], "workspace", "package"), "edition") == "2015"
        return "name" in self._own and self._own.get("edition", "2015") == "2015"

    @cached_property
    def declared_targets(self) -> list[Target]:
        return [
            Target(kind, _text(table, "name"), beside(self.folder, _text(table, "path")))
            for kind in _FOLDERS
            for table in self._listed(kind)
            if _text(table, "path")
        ] + [self.library]

    @cached_property
    def targets(self) -> list[Target]:
        """The library comes first, whether or not it has a file."""
        by_root = {target.root: target for target in (*self._discovered(), *self.declared_targets)}
        return sorted(by_root.values(), key=lambda target: target.kind != "lib")

    @cached_property
    def dependencies(self) -> "dict[str, Package | None]":
        """By the name that code has for each. One from outside the repository is None."""
        platforms = _table(self._manifest, "target")
        root, workspace = self._workspace
        patches = _table(workspace or self._manifest, "patch", "crates-io")
        found: dict[str, Package | None] = {}
        for holder in (self._manifest, *(_table(platforms, platform) for platform in platforms)):
            for table in (_table(holder, section) for section in _DEPENDENCIES):
                for key in table:
                    folder, entry = self.folder, _table(table, key)
                    if entry.get("workspace"):
                        folder, entry = root, _table(workspace, "workspace", "dependencies", key)
                    is_renamed = "package" in entry
                    if "path" not in entry:
                        folder, entry = root, _table(patches, _text(entry, "package") or key)
                    package = self._local(folder, entry)
                    name = package.library.name if package and not is_renamed else key.replace("-", "_")
                    found[name] = found.get(name) or package
        return found

    @cached_property
    def _workspace(self) -> tuple[str, Table]:
        manifests = ((folder, self._packages.manifest(folder) or {}) for folder in ancestors(self.folder))
        return next((each for each in manifests if "workspace" in each[1]), (self.folder, {}))

    def _local(self, folder: str, entry: Table) -> "Package | None":
        """A path with no manifest may be a submodule, so it counts as outside."""
        path = beside(folder, _text(entry, "path"))
        is_here = _text(entry, "path") and not path.startswith(("..", "/")) and self._packages.manifest(path)
        return self._packages.at(path) if is_here else None

    def _listed(self, kind: str) -> list[Table]:
        tables = self._manifest.get(kind)
        return [table for table in tables if isinstance(table, dict)] if isinstance(tables, list) else []

    def _discovered(self) -> Iterator[Target]:
        tree = self._packages.tree
        if tree.has(main := join(self.folder, "src/main.rs")):
            yield Target("bin", self.name, main)
        for kind, place in _FOLDERS.items():
            folder = join(self.folder, place)
            files, folders = tree.listing(folder)
            roots = {name.removesuffix(".rs"): f"{folder}/{name}" for name in files if name.endswith(".rs")}
            roots |= {name: root for name in folders if tree.has(root := f"{folder}/{name}/main.rs")}
            is_automatic = self._own.get(f"auto{place.rpartition('/')[2].removesuffix('s')}s") is not False
            named = {_text(table, "name") for table in self._listed(kind)}
            yield from (
                Target(kind, name, root) for name, root in roots.items() if is_automatic or name in named
            )


def _table(table: Table, *keys: str) -> Table:
    for key in keys:
        value = table.get(key)
        table = value if isinstance(value, dict) else {}
    return table


def _text(table: Table, key: str) -> str:
    value = table.get(key)
    return value if isinstance(value, str) else ""
