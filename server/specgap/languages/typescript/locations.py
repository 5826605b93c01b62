"""Which file an import leads to."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from specgap.languages.typescript import paths, standard
from specgap.languages.typescript.settings import Alias, Settings, package_name, strings, table
from specgap.trees.tree import Tree, ancestors, join, parent

if TYPE_CHECKING:
    from specgap.languages.typescript.project import Source

_TYPED_FIRST = (".ts", ".tsx", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts", *paths.PLAIN_SUFFIXES)
_PLAIN_FIRST = (*paths.PLAIN_SUFFIXES, *_TYPED_FIRST[:-4])
_OTHER = (".json", ".vue", ".svelte", ".coffee", ".node", ".web.js", ".web.ts", ".native.js", ".native.ts")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
_OUTPUT = re.compile(
    r"\b(?:dist|build|out|lib|es|esm|cjs)(?:[-_.][\w.]+)?/(?:(?:es\w*|cjs|types|commonjs)/)*"
)
_RELATIVE = re.compile(r"\.\.?(?:/|$)")
_BUILT = re.compile(r"(?:^|/)(?:dist|build|_*generated_*|node_modules)(?:/|$)|^\.\.|^/")


class Location(NamedTuple):
    """The file, or else the path at which one would have to be. With neither, it is not the project's.

    That is, unless a configuration file that might have led to it is `damaged`.
    """

    file: str | None = None
    wanted: str | None = None
    damaged: str | None = None


class Locator:
    def __init__(self, tree: Tree, source: Callable[[str], "Source | None"]) -> None:
        self._tree = tree
        self.settings = Settings(tree, source)
        self._located = cache(self._locate)

    def locate(self, importer: str, specifier: str) -> Location:
        return self._located(parent(importer), specifier.partition("?")[0], paths.is_typed(importer))

    def file(self, path: str, is_typed: bool = True) -> str | None:
        """The file that a path stands for, with its extension or `/index` left out, or `.js` for `.ts`."""
        if path.startswith(("..", "/")):
            return None
        suffixes = _TYPED_FIRST if is_typed else _PLAIN_FIRST
        names = [paths.stem(path) + suffix for suffix in suffixes]
        names.insert(len(names) if is_typed and path.endswith(paths.PLAIN_SUFFIXES) else 0, path)
        names += [path + suffix for suffix in _OTHER]
        names += [join(path, f"index{suffix}") for suffix in (*suffixes, *_OTHER)]
        return next(filter(self._tree.has, names), None)

    def _locate(self, folder: str, specifier: str, is_typed: bool) -> Location:
        if specifier.startswith("node:") or specifier in standard.NODE_MODULES:
            return Location()
        wanted = None
        for path, is_own in self._places(folder, specifier):
            if file := next(filter(None, (self.file(each, is_typed) for each in self._origins(path))), None):
                return Location(file)
            wanted = wanted or (path if is_own and not self._is_built(path) else None)
        damaged = next(filter(self.settings.damage, self._configuration(folder, specifier)), None)
        return Location(damaged=damaged) if damaged else Location(wanted=wanted)

    def _configuration(self, folder: str, specifier: str) -> Iterator[str]:
        """The files that could say where an import leads. A declared dependency needs no alias."""
        if _RELATIVE.match(specifier):
            path = paths.beside(folder, specifier)
            yield from () if path.startswith("..") else [join(path, "package.json")]
            return
        folders = list(ancestors(folder))
        if not any(package_name(specifier) in self.settings.dependencies(each) for each in folders):
            yield from (file for each in folders for file in self.settings.mapping(each).files)
        yield from self.settings.manifests()

    def _is_built(self, path: str) -> bool:
        named = path if "." in path.rpartition("/")[2] else f"{path}.ts"
        return bool(_BUILT.search(path)) or self.settings.is_ignored(named)

    def _places(self, folder: str, specifier: str) -> Iterator[tuple[str, bool]]:
        """Where an import may lead, and whether a file would have to be there if none is anywhere else."""
        if _RELATIVE.match(specifier):
            path = paths.beside(folder, specifier)
            is_package = not path.startswith("..") and self.settings.package(path)
            is_folder = posixpath.basename(specifier) in ("", ".", "..")
            plain = join(path, "index") if is_folder else path
            yield from self._entries(path, "") if is_package else [(plain, True)]
            return
        folders = list(ancestors(folder))
        package = package_name(specifier)
        versions = [spec for each in folders if (spec := self.settings.dependencies(each).get(package))]
        for each in folders:
            mapping = self.settings.mapping(each)
            imports = _subpaths(each, table(self.settings.package(each), "imports"))
            for pattern, target in _mapped([*imports, *mapping.aliases], specifier):
                yield target, not versions and not pattern.startswith("*") and _is_marked(pattern, specifier)
            for root in mapping.roots:
                is_inside = "/" in specifier and package in self._tree.listing(root).folders
                yield paths.beside(root, specifier), is_inside and not versions
        inside = specifier[len(package) + 1 :]
        homes = [each for each in folders if self.settings.package(each).get("name") == package]
        for each in folders:
            linked = re.match(
                r"(?:file|link|portal):(.*)", str(self.settings.dependencies(each).get(package))
            )
            homes += [paths.beside(each, linked[1])] if linked else []
        workspace = None if homes else self.settings.workspace(specifier)
        if workspace and not _is_other_release(versions[:1], self.settings.package(workspace[0])):
            homes.append(workspace[0])
        for home in homes:
            yield from self._entries(home, inside)

    def _entries(self, folder: str, inside: str) -> Iterator[tuple[str, bool]]:
        """Where a package, or a path inside it, is. A file beside a built entry is likely a stub for it."""
        manifest = self.settings.package(folder)
        exported = manifest.get("exports")
        if not (isinstance(exported, dict) and any(key.startswith(".") for key in exported)):
            exported = {".": exported}
        subpath = f"./{inside}".rstrip("/")
        entries = [path for _, path in _mapped(_subpaths(folder, exported), subpath)]
        fields = [] if inside else [manifest.get(key) for key in _ENTRY_FIELDS]
        entries += [paths.beside(folder, entry) for entry in strings(fields)]
        present = sorted(filter(self.file, entries), key=lambda entry: ".d." in entry)
        absent = [entry for entry in entries if entry not in present]
        source, plain = (paths.beside(folder, join(root, inside or "index")) for root in ("src", ""))
        is_own = bool(inside) and subpath not in exported and not _OUTPUT.match(inside)
        yield from ((entry, is_own and not _OUTPUT.search(entry)) for entry in absent)
        yield from [(source, is_own)] if absent else ()
        yield from ((entry, False) for entry in present)
        yield plain, is_own and (inside.startswith("src/") or "src" not in self._tree.listing(folder).folders)
        yield source, is_own

    def _origins(self, path: str) -> Iterator[str]:
        """The path itself, and the sources that it may be built from."""
        yield path
        if path.startswith(("..", "/")):
            return
        home = next((folder for folder in ancestors(parent(path)) if self.settings.package(folder)), "")
        inside = path[len(home) :].lstrip("/") + "/"
        options = self.settings.compiler_options(join(home, "tsconfig.json"))
        out, root = (str(options.get(key, ("",))[0]).strip("./") for key in ("outDir", "rootDir"))
        output = _OUTPUT.match(inside) or (out and re.match(re.escape(f"{out}/"), inside))
        if output and output[0].partition("/")[0] not in self._tree.listing(home).folders:
            rest = inside[output.end() :] or "index"
            yield from (paths.beside(home, join(folder, rest)) for folder in (root or "src", "source", ""))


def _subpaths(folder: str, entries: dict[str, object]) -> list[Alias]:
    return [
        Alias(key, tuple(paths.beside(folder, target) for target in strings(value) if target.startswith(".")))
        for key, value in entries.items()
    ]


def _mapped(aliases: Iterable[Alias], specifier: str) -> Iterator[tuple[str, str]]:
    """Each pattern that fits, with each of its targets. The most exact comes first."""
    for pattern, targets in sorted(aliases, key=lambda alias: -len(alias.pattern.partition("*")[0])):
        start, star, end = pattern.partition("*")
        if pattern == specifier or (
            star and specifier.startswith(start) and specifier[len(start) :].endswith(end)
        ):
            middle = specifier[len(start) : len(specifier) - len(end)]
            yield from ((pattern, paths.beside("", target.replace("*", middle))) for target in targets)


def _is_other_release(wanted: list[object], manifest: dict[str, object]) -> bool:
    """Whether a dependency asks for another major version than the workspace of its name has."""
    found = (re.match(r"[~^]?(\d+)\.[^|]*$", str(each)) for each in (*wanted, manifest.get("version")))
    return len({major[1] for major in found if major}) > 1


def _is_marked(pattern: str, specifier: str) -> bool:
    """`@vue/*` fits packages that are installed too. `@/*` and `app/*` fit only paths."""
    return not re.fullmatch(r"@[\w-]+/\*", pattern) or specifier.count("/") > 1
