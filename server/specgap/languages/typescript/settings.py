"""The configuration files that say where an import leads. Only plain data is read from them."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from specgap.languages.typescript import paths
from specgap.languages.typescript.sites import Site
from specgap.model import Span
from specgap.trees.tree import Tree, ancestors, decode, join, parent

if TYPE_CHECKING:
    from specgap.languages.typescript.project import Source

Data = dict[str, Any]

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_COMPILER = re.compile(r"[jt]sconfig(?:[.-].*)?\.json")
_TOOL = re.compile(r"(?:jest|vite|vitest|webpack|babel)[.\w-]*\.(?:json|[cm]?[jt]s)|\.babelrc(?:\.\w+)?")
_ALIAS_KEYS = ("alias", "moduleNameMapper")
_ROOT_KEYS = ("modulePaths", "moduleDirectories")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_MOST_LEVELS = 8


class Alias(NamedTuple):
    """An import that fits `pattern`, which may have one `*`, leads to the first of `targets` that exists."""

    pattern: str
    targets: tuple[str, ...]


class Mapping(NamedTuple):
    """What one folder's configuration adds, and the `files` that it is in.

    Any import may be relative to one of `roots`.
    """

    aliases: list[Alias]
    roots: list[str]
    files: list[str]


class Settings:
    def __init__(self, tree: Tree, source: Callable[[str], "Source | None"]) -> None:
        self._tree = tree
        self._source = source
        self._parsed = cache(self._parse)
        self.mapping = cache(self._mapping)

    def text(self, path: str) -> str:
        return decode(self._tree.read(path) or b"") if self._tree.has(path) else ""

    def data(self, path: str) -> Data:
        return self._parsed(path)[0]

    def damage(self, path: str) -> Span | None:
        """The first syntax error of a configuration file."""
        source = self._source(path)
        return source.syntax.first_error() if source else self._parsed(path)[1]

    def manifests(self) -> list[str]:
        """The files that say which workspaces there are."""
        return ["lerna.json", *(join(folder, "package.json") for folder in self._workspace_folders)]

    def package(self, folder: str) -> Data:
        return self.data(join(folder, "package.json"))

    def dependencies(self, folder: str) -> Data:
        return {
            name: spec for key in _DEPENDENCIES for name, spec in table(self.package(folder), key).items()
        }

    def compiler_options(self, path: str) -> dict[str, tuple[Any, str]]:
        """Each option, through `extends`, with the folder of the file that sets it."""
        options: dict[str, tuple[Any, str]] = {}
        for file in self._with_extended(path):
            own = table(self.data(file), "compilerOptions")
            options = {key: (value, parent(file)) for key, value in own.items()} | options
        return options

    def workspace(self, name: str) -> tuple[str, str] | None:
        """The folder of the workspace that a bare import names, and the path inside that."""
        package = package_name(name)
        folder = self._workspaces.get(package)
        return None if folder is None else (folder, name[len(package) + 1 :])

    def is_ignored(self, path: str) -> bool:
        """Whether git keeps this path out of the tree: it is generated, or in a submodule."""
        for folder in ancestors(parent(path)):
            segments = path[len(folder) :].strip("/").split("/")
            prefixes = ["/".join(segments[: end + 1]) for end in range(len(segments))]
            lines = self.text(join(folder, ".gitignore")).split()
            lines += re.findall(r"path\s*=\s*(\S+)", self.text(join(folder, ".gitmodules")))
            for pattern in (line.rstrip("/*") if line.endswith("/*") else line.rstrip("/") for line in lines):
                names = prefixes if "/" in pattern.removeprefix("**/") else segments
                if any(fnmatchcase(name, pattern.removeprefix("**/").lstrip("/")) for name in names):
                    return True
        return False

    def _parse(self, path: str) -> tuple[Data, Span | None]:
        text = _COMMENT.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), self.text(path))
        text = _LAST_COMMA.sub(lambda found: found[1] or " ", text)
        try:
            data = json.loads(text) if text.strip() else {}
        except json.JSONDecodeError as error:
            return {}, Span(error.lineno, error.colno, error.lineno, error.colno)
        except (ValueError, RecursionError):
            data = None
        return (data, None) if isinstance(data, dict) else ({}, Span(1, 1, 1, 1))

    def _with_extended(self, path: str) -> Iterator[str]:
        seen, pending = set(), [path]
        while pending:
            file = pending.pop()
            if file not in seen:
                seen.add(file)
                yield file
                pending += [self._extended(file, name) for name in strings(self.data(file).get("extends"))]

    def _extended(self, file: str, name: str) -> str:
        folder, inside = (not name.startswith(".") and self.workspace(name)) or (parent(file), name)
        path = paths.beside(folder, inside)
        return next((p for p in (path, f"{path}.json") if self._tree.has(p)), join(path, "tsconfig.json"))

    def _mapping(self, folder: str) -> Mapping:
        mapping = Mapping([], [], [])
        for name in sorted(self._tree.listing(folder).files, key=len):
            if _COMPILER.fullmatch(name):
                mapping.files.extend(self._with_extended(join(folder, name)))
                self._add_compiler_paths(mapping, join(folder, name))
            elif name == "package.json" or _TOOL.fullmatch(name):
                mapping.files.append(join(folder, name))
                for key, value in self._tool_settings(join(folder, name)):
                    if key in _ROOT_KEYS:
                        mapping.roots.extend(_target(folder, root) for root in strings(value))
                    else:
                        mapping.aliases.extend(_aliases(folder, value, is_regex=key != "alias"))
        return mapping

    def _add_compiler_paths(self, mapping: Mapping, file: str) -> None:
        options = self.compiler_options(file)
        base_url, base_folder = options.get("baseUrl", (None, ""))
        patterns, folder = options.get("paths", (None, ""))
        if isinstance(base_url, str):
            folder = paths.beside(base_folder, base_url)
            mapping.roots.append(folder)
        for pattern, targets in patterns.items() if isinstance(patterns, dict) else ():
            placed = (
                paths.beside(parent(file) if "${" in target else folder, target.replace("${configDir}", "."))
                for target in strings(targets)
            )
            mapping.aliases.append(Alias(pattern, tuple(placed)))

    def _tool_settings(self, path: str) -> Iterator[tuple[str, Any]]:
        keys = (*_ALIAS_KEYS, *_ROOT_KEYS)
        if source := self._source(path):
            pairs = (name.up for key in keys for name in source.occurrences(key) if name.fills("key"))
            yield from ((pair.parts[0].text, _plain(pair.parts[-1])) for pair in pairs)
            return
        pending: list[Any] = [self.data(path)]
        while pending:
            value = pending.pop()
            if isinstance(value, dict):
                yield from ((key, value[key]) for key in keys if key in value)
            pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        names = ((self.package(folder).get("name"), folder) for folder in reversed(self._workspace_folders))
        return {name: folder for name, folder in names if isinstance(name, str)}

    @cached_property
    def _workspace_folders(self) -> list[str]:
        folders = []
        for root in ("", *self._folders_in("")):
            listed = self.package(root).get("workspaces")
            globs = strings(listed) + strings(self.data(join(root, "lerna.json")).get("packages"))
            pnpm = self.text(join(root, "pnpm-workspace.yaml"))
            globs += re.findall(r"""(?:^\s*-|[\[,])\s*["']?([^\s"'#,\]]+)""", pnpm, re.MULTILINE)
            folders += [folder for glob in globs for folder in self._matching(paths.beside(root, glob))]
        return folders

    def _matching(self, glob: str) -> list[str]:
        folders = [""]
        for segment in glob.split("/"):
            level = [inner for folder in folders for inner in self._folders_in(folder)]
            folders = [folder for folder in level if fnmatchcase(posixpath.basename(folder), segment)]
            for folder in folders if segment == "**" else ():
                folders += () if self.package(folder) else self._folders_in(folder)
        return folders

    def _folders_in(self, folder: str) -> list[str]:
        return [
            join(folder, name) for name in self._tree.listing(folder).folders if name not in paths.INSTALLED
        ]


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def table(data: Data, key: str) -> Data:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """The strings in a value, however it nests them in lists and tables, in order."""
    found, pending = [], [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            found.append(value)
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
    return found


def _plain(site: Site, levels: int = _MOST_LEVELS) -> Any:
    """An expression as data. `path.resolve(__dirname, "a", "b")` and its kin come to `./a/b`."""
    site = site.bare
    if not levels or site.kind == "regex":
        return site.text[1:].rpartition("/")[0]
    if site.kind == "object":
        pairs = (each.parts for each in site.parts if each.kind == "pair")
        return {pair[0].word: _plain(pair[-1], levels - 1) for pair in pairs}
    if site.kind == "array":
        return [_plain(each, levels - 1) for each in site.parts]
    pieces = [each.text for each in site.within() if each.kind == "string_fragment"]
    return site.string or ("./" + "/".join(pieces) if pieces else None)


def _aliases(folder: str, value: Any, is_regex: bool) -> Iterator[Alias]:
    """Of regular expressions, only those that are a literal around one `(.*)` are understood."""
    if isinstance(value, list):
        value = {str(each.get("find")): each.get("replacement") for each in value if isinstance(each, dict)}
    for key, written in value.items() if isinstance(value, dict) else ():
        targets = tuple(_target(folder, re.sub(r"\$1", "*", target)) for target in strings(written))
        if is_regex or key.startswith("^"):
            pattern = re.sub(r"\(\.[*+]\??\)", "*", key.strip("^$"))
            if not re.search(r"(?<!\\)[()\[|+?]|\.\*", pattern):
                yield Alias(pattern.replace("\\", ""), targets)
        else:
            yield Alias(key.removesuffix("$"), targets)
            yield Alias(f"{key.rstrip('/')}/*", tuple(join(target, "*") for target in targets))


def _target(folder: str, written: str) -> str:
    return paths.beside(folder, written.replace("<rootDir>", ".").lstrip("/"))
