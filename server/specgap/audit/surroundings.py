"""What the base has around a need. Verdicts weigh it against the text, which is not known here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from specgap.languages.kept import FactCache
from specgap.languages.protocol import Found, Ground, Language, Neighbour, Program
from specgap.model import Symbol
from specgap.trees.tree import Tree, decode, join, parent

SCHEMAS = (".avsc", ".capnp", ".fbs", ".gql", ".graphql", ".graphqls", ".prisma", ".proto", ".thrift")
GENERATED = re.compile(r"(?i)@generated|generated (?:by|from|code)|auto-?generated|do not edit")
PROTO_SOURCE = re.compile(r"\bsource: (\S+\.proto)\b")
"""Where the values of a new enum in that package would be generated from."""
HEADER_LENGTH = 2000
SOURCE_FOLDER = re.compile(r"/(?:src|lib|source)$")
PACKAGE_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
GLOB_EXPORT = re.compile(
    r"""\bpub use (?:\w+::)*(\w+)::\*|\bexport \* from ["']([^"'\n]+?)(?:/index)?(?:\.[cm]?[jt]sx?)?["']"""
    r"|\bfrom (?:\w*\.)*(\w+) import \*"
)
PASSED_ON = FactCache(lambda data: ["".join(found) for found in GLOB_EXPORT.findall(decode(data))], bulk=0)
ROOT = re.compile(r"\.|src|src/main/java")
ENTRY_FILE = re.compile(r"(^|/)(index|lib|main)$")
NOT_PRODUCT = re.compile(
    r"(?i)(^|/)(\..*|benches|benchmarks?|docs?|examples?|node_modules|scripts|testdata|tests?|vendor)(/|$)"
    r"|(^|/)(build\.rs|conftest\.py|\w+-info\.java|noxfile\.py|setup\.py|[\w.-]+\.config\.\w+)$"
)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """`schema` is the file from which the need's owner is generated.

    Its module `is_obvious` if it is the project's only one, or the entry point above the others. `titles` are
    what else the module goes by. `has_beans` if the language has one way to name getters and setters.
    """

    neighbours: tuple[Neighbour, ...] = ()
    grounds: tuple[Ground, ...] = ()
    schema: str | None = None
    is_obvious: bool = False
    titles: tuple[str, ...] = ()
    has_beans: bool = False


class Survey:
    def __init__(self, language: Language[Any], program: Program[Any], base: Tree) -> None:
        self._language = language
        self._program = program
        self._base = base
        self._generated: dict[str, list[str]] = {}
        self._files: dict[str, list[str]] = {}

    def around(self, symbol: Symbol, found: Found | None) -> Surroundings:
        if symbol.kind == "module":
            return Surroundings()
        return Surroundings(
            tuple(self._program.neighbours(symbol)),
            tuple(self._program.grounds(symbol, found)),
            self._schema(symbol),
            symbol.owner is None and self._is_obvious(symbol.module),
            () if symbol.owner else self._titles(symbol),
            self._language.has_beans,
        )

    def _is_obvious(self, module: str) -> bool:
        if not self._some_modules:
            return bool(ROOT.fullmatch(module))
        return self._some_modules == {module} or self._is_entry(module)

    def _titles(self, symbol: Symbol) -> tuple[str, ...]:
        """A package's root goes by the package's folder and name, and a barrel by all that it passes on."""
        folder = SOURCE_FOLDER.sub("", symbol.module)
        paths = [symbol.module, folder, symbol.home.replace("::", "/")]
        paths += PACKAGE_NAME.findall(decode(self._base.read(join(folder, "package.json")) or b""))[:1]
        for path in self._files_of(symbol.module):
            paths += PASSED_ON.get(self._base, path) or ()
        return tuple(sorted({path.rpartition("/")[2] for path in paths} - {"src"}))

    def _schema(self, symbol: Symbol) -> str | None:
        owner = symbol.owner or symbol.name.rpartition("_")[0].partition("_")[0]
        if not owner:
            return None
        if symbol.module not in self._generated:
            texts = (decode(self._base.read(path) or b"") for path in self._files_of(symbol.module))
            self._generated[symbol.module] = [
                text for text in texts if GENERATED.search(text, 0, HEADER_LENGTH)
            ]
        generated = self._generated[symbol.module]
        if not any(re.search(rf"\b{re.escape(owner)}\b", text) for text in generated):
            sources = (PROTO_SOURCE.search(text, 0, HEADER_LENGTH) for text in generated)
            return None if symbol.owner else next((source[1] for source in sources if source), None)
        return next(iter(self._base.search(frozenset({owner}), SCHEMAS)), None)

    def _files_of(self, module: str) -> list[str]:
        if module not in self._files:
            folders = ("" if module == "." else module, parent(module))
            paths = (path for folder in dict.fromkeys(folders) for path in self._sources_in(folder))
            self._files[module] = [path for path in paths if self._language.module_of(path) == module]
        return self._files[module]

    def _is_entry(self, module: str) -> bool:
        folder = "" if module == "." else ENTRY_FILE.sub("", module)
        above = [folder[:at] for at, sign in enumerate(folder) if sign == "/"]
        if folder and any(self._language.module_of(path) == "." for path in self._sources_in("")):
            return False
        return (
            bool(self._files_of(module))
            and not any(self._sources_in(higher) for higher in above)
            and any(other != module for other in self._modules_below(folder))
        )

    @cached_property
    def _some_modules(self) -> set[str]:
        """All of them if there is only one, and otherwise two."""
        found: set[str] = set()
        for module in self._modules_below(""):
            found.add(module)
            if len(found) > 1:
                break
        return found

    def _modules_below(self, top: str) -> Iterator[str]:
        pending = [top]
        while pending:
            folder = pending.pop()
            yield from map(self._language.module_of, self._sources_in(folder))
            below = (join(folder, name) for name in self._base.listing(folder).folders)
            # Folders inside a source set are packages, `com/example` too.
            pending += [
                path
                for path in below
                if "src/main/" in path or not NOT_PRODUCT.search(path.rpartition("/")[2])
            ]

    def _sources_in(self, folder: str) -> list[str]:
        language = self._language
        names = (name for name in self._base.listing(folder).files if not NOT_PRODUCT.search(name))
        paths = (join(folder, name) for name in names)
        return [path for path in paths if language.is_source(path) and not language.is_test(path)]
