"""Looks names up in scopes and modules."""

from bisect import bisect_right
from collections.abc import Sequence

from specgap.languages.python.facts import END, MODULE, OPAQUE, Binding, Function, Imported, Name
from specgap.languages.python.modules import Modules
from specgap.languages.python.sources import Sources
from specgap.languages.python.values import MAX_OPTIONS, Declaration, Doubt, File, Module, Site, Unknown


def reaching(bindings: Sequence[Binding], at: int = END) -> list[Binding]:
    """The bindings that may be in force at a position, latest first."""
    found = []
    for index in reversed(range(bisect_right(bindings, at, key=lambda binding: binding.at))):
        found.append(bindings[index])
        if bindings[index].until >= at:
            break
        if len(found) == MAX_OPTIONS:
            return [*found, Binding(OPAQUE)]
    return found


class Names:
    def __init__(self, sources: Sources, modules: Modules) -> None:
        self._sources = sources
        self._modules = modules
        self._starred: dict[tuple[File, str], Declaration | Doubt | None] = {}

    def in_scope(self, file: File, name: Name) -> Declaration | Doubt | None:
        if name.scope not in file.outline.scopes:
            return Doubt(file.path)
        site, at = Site(file, name.scope), file.outline.place(name)
        while True:
            facts = site.facts
            if name.name in facts.damaged:
                return Doubt(file.path)
            bindings = facts.names.get(name.name)
            if bindings and (site.scope == name.scope or not site.is_class):
                if found := reaching(bindings, at):
                    return Declaration(site, name.name, found)
                if not site.is_class:
                    return self._from_stars(file, name.name) or Declaration(
                        site, name.name, reaching(bindings)
                    )
            if site.scope == MODULE:
                return self._from_stars(file, name.name)
            if isinstance(facts, Function):
                at = END if facts.parent == MODULE or site.parent.is_class else site.scope
            site = site.parent

    def in_module(self, module: Module, name: str) -> Declaration | Doubt | None:
        """What the module itself binds. Its submodules are not looked at."""
        if (file := module.file) is None:
            return Doubt() if module.compiled else None
        bindings = reaching(Site(file).facts.names.get(name, ()))
        if bindings := [
            binding for binding in bindings if not self._is_submodule(module, file, binding, name)
        ]:
            return Declaration(Site(file), name, bindings)
        found = self._from_stars(file, name)
        if not isinstance(found, Declaration) and name in file.outline.suspect:
            return Doubt(file.path)
        return found or (Doubt() if file.outline.dynamic else None)

    def _is_submodule(self, package: Module, file: File, binding: Binding, name: str) -> bool:
        """Whether this is `from . import name` in the package's own `__init__.py`."""
        value = binding.value
        return (
            bool(package.folders)
            and isinstance(value, Imported)
            and value.name == name
            and self._modules.imported(file, value) == package
            and self._modules.submodule(package, name) is not None
        )

    def _from_stars(self, file: File, name: str) -> Declaration | Doubt | None:
        if not file.outline.stars:
            return None
        if (file, name) not in self._starred:
            self._starred[file, name] = self._search_stars(file, name)
        return self._starred[file, name]

    def _search_stars(self, start: File, name: str) -> Declaration | Doubt | None:
        doubt, seen = None, {start}
        pending = [(start, star) for star in start.outline.stars]
        while pending:
            importer, star = pending.pop()
            module = self._modules.imported(importer, star)
            if not isinstance(module, Module) or module.compiled:
                doubt = doubt or Doubt(foreign=module != Unknown() and not isinstance(module, Module))
                continue
            if (file := module.file) is None or file in seen:
                continue
            seen.add(file)
            if not (self._sources.may_bind(file.path, name) or self._modules.submodule(module, name)):
                continue
            outline, facts = file.outline, Site(file).facts
            if outline.exports is not None and name not in outline.exports and not outline.error:
                continue
            if name.startswith("_") and "__all__" not in facts.names:
                continue
            if bindings := facts.names.get(name):
                return Declaration(Site(file), name, reaching(bindings))
            if self._modules.submodule(module, name):
                return Declaration(Site(file), name, [Binding(Imported((name,), 1))])
            if name in outline.suspect:
                doubt = Doubt(file.path)
            elif outline.dynamic:
                doubt = doubt or Doubt()
            pending += [(file, inner) for inner in outline.stars]
        return doubt

    def origin(self, declaration: Declaration) -> Declaration | Module:
        """The declaration at the end of a chain of re-exports."""
        seen = set()
        while declaration.bindings and declaration[:2] not in seen:
            seen.add(declaration[:2])
            imported = declaration.bindings[0].value
            if not isinstance(imported, Imported):
                break
            module = self._modules.imported(declaration.site.file, imported)
            if not isinstance(module, Module):
                break
            if imported.name is None:
                return module
            found = self.in_module(module, imported.name)
            if not isinstance(found, Declaration):
                return self._modules.submodule(module, imported.name) or declaration
            declaration = found
        return declaration
