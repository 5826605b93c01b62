"""Describes declarations as a solver would be told of them."""

import re
from dataclasses import replace

from specgap.languages.python import paths
from specgap.languages.python.facts import MODULE, Defined, Imported, Name
from specgap.languages.python.inference import Inference, is_property
from specgap.languages.python.values import Absent, Declaration, Module, Object, Routine, Site
from specgap.model import Kind, Symbol


def of_module(module: Module | Absent) -> Symbol:
    return Symbol(module.path, "module", module.path, module.home)


class Symbols:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def of_global(self, module: Module, declaration: Declaration) -> Symbol:
        """A module's name, placed where it is looked for and described from where it is declared."""
        name, origin = declaration.name, self._inference.names.origin(declaration)
        if isinstance(origin, Module):
            if origin == self._inference.modules.submodule(module, name):
                return of_module(origin)
            return Symbol(name, "name", module.path, module.home)
        kind: Kind = "constant" if name.isupper() else "variable"
        if isinstance(origin.bindings[0].value, Imported):
            kind = "name"
        return self._described(Symbol(name, kind, module.path, module.home), origin)

    def of_member(self, owner: Site, declaration: Declaration) -> Symbol:
        return self._described(self._owned(declaration.name, "field", owner), declaration)

    def of_parameter(self, name: str, callee: Site) -> Symbol:
        """`callee` is a function, a method or a class. A constructor goes by its class."""
        if callee.facts.name in ("__init__", "__new__", "__call__") and callee.parent.is_class:
            return replace(self._owned(name, "parameter", callee.parent), signature=callee.facts.signature)
        symbol = self._owned(name, "parameter", callee)
        if callee.is_class:
            init = callee.child("__init__")
            if init:
                return replace(symbol, signature=init.facts.signature)
            annotation = next(
                (own.annotation for own in callee.facts.names.get(name, ()) if own.annotation), None
            )
            return replace(symbol, signature=annotation and f"{name}: {annotation}")
        scope = callee.parent.facts.name if callee.parent.is_class else None
        return replace(symbol, scope=scope, signature=callee.facts.signature)

    def lacking(self, name: str, kind: Kind, owner: Site) -> Symbol:
        symbol = self.of_parameter(name, owner) if kind == "parameter" else self._owned(name, kind, owner)
        return replace(symbol, signature=None)

    def owner_of(self, symbol: Symbol) -> Site | None:
        """The class or callable that a member or a parameter belongs to, if this tree has it."""
        module, outer = self._inference.modules.at(symbol.module), symbol.scope or symbol.owner
        if module is None or module.file is None or outer is None:
            return None
        values = self._inference.attribute(module.file, module, outer)
        named = (value.site for value in values if isinstance(value, Object | Routine))
        nested = (
            Site(module.file, at) for at, own in module.file.outline.scopes.items() if own.name == outer
        )
        site = next(named, None) or next(nested, None)
        if site is None or not (symbol.scope and symbol.owner and site.is_class):
            return site
        methods = (cls.child(symbol.owner) for cls in self._inference.classes.lineage(site).classes)
        return next(filter(None, methods), None)

    def _owned(self, name: str, kind: Kind, owner: Site) -> Symbol:
        module = paths.module_of(owner.file.path)
        return Symbol(name, kind, module, self._inference.modules.home(module), owner.facts.name)

    def _described(self, symbol: Symbol, declaration: Declaration) -> Symbol:
        bindings = declaration.bindings
        site = self._definition(declaration)
        if site is None:
            annotation = next((binding.annotation for binding in bindings if binding.annotation), None)
            value = bindings[0].literal if symbol.kind == "constant" else None
            return replace(symbol, signature=annotation and f"{symbol.name}: {annotation}", value=value)
        if not site.is_class and is_property(site):
            returns = (site.facts.signature or "").partition(") -> ")[2]
            return replace(symbol, signature=f"{symbol.name}: {returns}" if returns else None)
        signature = site.facts.signature
        return replace(
            symbol,
            kind="type" if site.is_class else "function" if declaration.site.scope == MODULE else "method",
            signature=signature and re.sub(r"\w+(?=[(\[])", symbol.name, signature, count=1),
        )

    def _definition(self, declaration: Declaration) -> Site | None:
        """The function or class that a name stands for, under its own name or an alias."""
        file = declaration.site.file
        value = declaration.bindings[0].value if declaration.bindings else None
        if isinstance(value, Defined):
            return Site(file, value.scope)
        if isinstance(value, Name) and value.scope == declaration.site.scope:
            match self._inference.evaluate(file, value):
                case (Routine(site),):
                    return site
                case (Object(site, False),) if declaration.site.scope == MODULE:
                    return site
        return None
