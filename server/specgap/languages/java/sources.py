"""The Java files of one tree, and the top-level types of each package."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from specgap.languages.java import lombok, paths, stubs
from specgap.languages.java.census import code_only, package_of
from specgap.languages.java.declarations import Class, Import, Outline
from specgap.languages.java.layout import Layout
from specgap.languages.java.outline import read_outline
from specgap.languages.java.parsing import parse
from specgap.languages.java.terms import Term, Use
from specgap.languages.java.uses import read_uses
from specgap.languages.shelf import FactCache
from specgap.trees.tree import Tree, decode, join, parent

_TYPE_NAME = re.compile(r"(?:class|interface|enum|record)\s+([\w$]+)")


class Facts(NamedTuple):
    outline: Outline
    terms: Sequence[Term] = ()
    uses: Sequence[Use] = ()


def _extract(with_uses: bool, style: lombok.Style, data: bytes) -> Facts:
    parsed = parse(data)
    outline = read_outline(parsed)
    facts = Facts(outline, *read_uses(parsed, outline)) if with_uses else Facts(outline)
    if outline.mentions_lombok:
        lombok.expand(outline, style)
    return facts


@lru_cache(maxsize=16)
def _cache(with_uses: bool, style: lombok.Style) -> FactCache[Facts]:
    return FactCache(partial(_extract, with_uses, style))


class _Header(NamedTuple):
    """A file's package, and what may be its top-level types."""

    package: str
    names: frozenset[str]


def _read_header(data: bytes) -> _Header:
    code = code_only(data)
    return _Header(package_of(code), frozenset(_TYPE_NAME.findall(code)))


_HEADERS = FactCache(_read_header, bulk=0)


class Source:
    """One file. A stub has no `path`."""

    def __init__(self, path: str, facts: Facts) -> None:
        self.path = path
        self.outline, self.terms, self.uses = facts
        self.package = self.outline.package
        self.root = paths.root_of(path, self.package)
        self.is_test = paths.is_test(path)

    @cached_property
    def uses_by_name(self) -> dict[str, list[Use]]:
        uses = defaultdict(list)
        for use in self.uses:
            uses[use.name].append(use)
        return uses

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        """By the name that they bring in. Wildcards are under `*`."""
        imports = defaultdict(list)
        for each in self.outline.imports:
            imports["*" if each.is_wildcard else each.names[-1]].append(each)
        return imports

    @cached_property
    def has_extension_methods(self) -> bool:
        """Lombok's `@ExtensionMethod` lets any value seem to have any method."""
        return any("ExtensionMethod" in each.header.annotations for each in self.outline.types.values())

    def doubts(self, name: str) -> bool:
        return name in self.outline.doubts


class Type(NamedTuple):
    source: Source
    body: Class

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.source.package, *self.body.names)))

    @property
    def is_product(self) -> bool:
        return bool(self.source.path and self.body.names) and not self.source.is_test


class Sources:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.layout = Layout(tree)
        self._sources: dict[tuple[str, bool], Source | None] = {}
        self._stubs: dict[tuple[str, str], Type | None] = {}
        self._declared: dict[str, dict[str, list[str]]] = {}

    def at(self, path: str) -> Source | None:
        return self._sources.get((path, True)) or self._load(path, with_uses=False)

    def with_uses(self, path: str) -> Source | None:
        return self._load(path, with_uses=True)

    def folders(self, package: str, viewer: Source) -> list[str]:
        """A file's own folder is its package's, and so is that folder's twin, whatever they are called."""
        if not viewer.path or package.startswith("java."):
            return []
        own = (parent(viewer.path), paths.main_folder(viewer.path)) if package == viewer.package else ()
        return list(dict.fromkeys((*own, *self.layout.folders(package, viewer.root))))

    def product_folders(self, package: str, viewer: Source) -> Iterator[str]:
        """The folders in which code other than tests declares a package."""
        for folder in self.folders(package, viewer):
            files = (path for path in self.layout.sources_in(folder) if not paths.is_test(path))
            first = next((path for path in files if not path.endswith("module-info.java")), None)
            if first and (header := _HEADERS.get(self.tree, first)) and header.package == package:
                yield folder

    def home_folder(self, package: str, viewer: Source) -> str:
        """Where a new type of a package would go. That of a test's own package stays in the test's module."""
        main = paths.in_source_set(viewer.root, "main")
        names = package.split(".") if package else []
        if not (main and package == viewer.package and any(self.tree.listing(main))):
            for end in range(len(names), 0, -1) if names else (0,):
                for folder in self.product_folders(".".join(names[:end]), viewer):
                    return "/".join(filter(None, (folder, *names[end:]))) or "."
        return "/".join(filter(None, (main or viewer.root, *names))) or "."

    def primary(self, package: str, name: str, viewer: Source) -> Type | str | None:
        """The type in the file of its name. A string is that file, if damage hides the type."""
        for folder in self.folders(package, viewer):
            path = join(folder, f"{name}.java")
            if source := self.tree.has(path) and self.at(path):
                if source.package == package and name in source.outline.types:
                    return Type(source, source.outline.types[name])
                if source.outline.error:
                    return path
        return self.stub(package, name)

    def secondary(self, package: str, name: str, viewer: Source) -> Type | None:
        """A top-level type in a file of another name."""
        for folder in self.folders(package, viewer):
            for path in self._declared_in(folder).get(name, ()):
                source = self.at(path)
                if source and source.package == package and name in source.outline.types:
                    return Type(source, source.outline.types[name])
        return None

    def stub(self, package: str, name: str) -> Type | None:
        if (package, name) not in self._stubs:
            outline = stubs.outline(package, name)
            self._stubs[package, name] = (
                Type(Source("", Facts(outline)), outline.types[name]) if outline else None
            )
        return self._stubs[package, name]

    def lombok_style(self, path: str) -> lombok.Style:
        configs = []
        while path:
            path = parent(path)
            configs.append(decode(self.tree.read(join(path, "lombok.config")) or b""))
        return lombok.Style().configured("\n".join(reversed(configs)))

    def _declared_in(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._declared:
            self._declared[folder] = defaultdict(list)
            for path in self.layout.sources_in(folder):
                header = _HEADERS.get(self.tree, path)
                for name in header.names if header else ():
                    self._declared[folder][name].append(path)
        return self._declared[folder]

    def _load(self, path: str, with_uses: bool) -> Source | None:
        if (path, with_uses) not in self._sources:
            facts = _cache(with_uses, lombok.Style()).get(self.tree, path)
            if facts and facts.outline.mentions_lombok:
                facts = _cache(with_uses, self.lombok_style(path)).get(self.tree, path)
            self._sources[path, with_uses] = facts and Source(path, facts)
        return self._sources[path, with_uses]
