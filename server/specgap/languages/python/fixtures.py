"""Finds the pytest fixture that a parameter asks for."""

from collections.abc import Iterator

from specgap.languages.python.classes import Classes
from specgap.languages.python.facts import (
    MODULE,
    Call,
    Constant,
    Defined,
    Expr,
    Function,
    Imported,
    last_name,
    strings,
)
from specgap.languages.python.modules import Modules
from specgap.languages.python.names import Names
from specgap.languages.python.sources import Sources
from specgap.languages.python.values import Declaration, File, Module, Site
from specgap.trees.tree import ancestors, join, parent


def fixture_mark(site: Site) -> Expr | None:
    marks = site.facts.decorators if isinstance(site.facts, Function) else ()
    return next((mark for mark in marks if last_name(mark) in ("fixture", "yield_fixture")), None)


def fixture_option(site: Site, option: str) -> str:
    mark = fixture_mark(site)
    value = mark.keywords.get(option) if isinstance(mark, Call) else None
    return value.text if isinstance(value, Constant) else ""


class Fixtures:
    def __init__(self, sources: Sources, modules: Modules, names: Names, classes: Classes) -> None:
        self._sources = sources
        self._modules = modules
        self._names = names
        self._classes = classes
        self._offered: dict[Site, dict[str, Site]] = {}
        self._seen: dict[Site, dict[str, list[Site]]] = {}
        self._shared: dict[File, list[Site]] = {}

    def named(self, holder: Site, name: str, asker: Site | None = None) -> Site | None:
        """The fixture as a class or module sees it. One that asks for its own name gets the next one out."""
        return next((fixture for fixture in self._seen_by(holder).get(name, ()) if fixture != asker), None)

    def visible(self, holder: Site) -> dict[str, Site]:
        return {name: fixtures[0] for name, fixtures in self._seen_by(holder).items()}

    def has_any(self, holder: Site) -> bool:
        return bool(self._seen_by(holder))

    def _seen_by(self, holder: Site) -> dict[str, list[Site]]:
        """The fixtures of each name, nearest first."""
        if holder not in self._seen:
            seen: dict[str, list[Site]] = {}
            for site in self._suppliers(holder):
                for name, fixture in self._offered_by(site).items():
                    seen.setdefault(name, []).append(fixture)
            self._seen[holder] = seen
        return self._seen[holder]

    def shared(self, file: File) -> list[Site]:
        """The conftest.py files above a file, and the plugins that any of them loads."""
        if file not in self._shared:
            conftests = (join(folder, "conftest.py") for folder in ancestors(parent(file.path)))
            files = [file, *filter(None, map(self._sources.file, conftests))]
            plugins = [plugin for holder in files for plugin in self.plugins(holder)]
            self._shared[file] = [Site(other) for other in (*files, *plugins) if other != file]
        return self._shared[file]

    def plugins(self, file: File) -> Iterator[File]:
        for binding in Site(file).facts.names.get("pytest_plugins", ()):
            for dotted in strings(binding.value):
                module = self._modules.imported(file, Imported(tuple(dotted.split("."))))
                if isinstance(module, Module) and module.file:
                    yield module.file

    def _suppliers(self, holder: Site) -> list[Site]:
        classes: list[Site] = []
        while holder.scope != MODULE:
            classes += self._classes.lineage(holder).classes if holder.is_class else ()
            holder = holder.parent
        return [*classes, holder, *self.shared(holder.file)]

    def _offered_by(self, site: Site) -> dict[str, Site]:
        if site in self._offered:
            return self._offered[site]
        offered = self._offered[site] = {}
        for star in site.file.outline.stars if site.scope == MODULE else ():
            if file := self._test_side(site.file, star):
                offered.update(self._offered_by(Site(file)))
        scopes = site.file.outline.scopes
        for name, bindings in site.facts.names.items():
            if isinstance(last := bindings[-1].value, Defined) and not scopes[last.scope].decorators:
                continue
            found: Declaration | Module = Declaration(site, name, bindings[-1:])
            if isinstance(imported := bindings[-1].value, Imported) and self._test_side(site.file, imported):
                found = self._names.origin(Declaration(site, name, bindings[-1:]))
            if isinstance(found, Declaration) and isinstance(value := found.bindings[0].value, Defined):
                function = Site(found.site.file, value.scope)
                if fixture_mark(function):
                    offered[fixture_option(function, "name") or name] = function
        return offered

    def _test_side(self, file: File, imported: Imported) -> File | None:
        module = self._modules.imported(file, imported)
        if isinstance(module, Module) and module.file and self._sources.is_test_side(module.file.path):
            return module.file
        return None
