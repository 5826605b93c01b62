"""Finds what an identifier or a `pkg.Name` refers to."""

from collections.abc import Iterable

from specgap.languages.go.frameworks import may_export
from specgap.languages.go.meanings import (
    FOREIGN,
    UNRESOLVED,
    Basic,
    Builtin,
    Foreign,
    Imported,
    Resolved,
    TypeName,
    Undeclared,
)
from specgap.languages.go.packages import Declared, Layer, Package, Source
from specgap.languages.go.stdlib import BASIC_TYPES, PREDECLARED, is_exported
from specgap.languages.protocol import CannotTell, Found, Missing

Lookup = list[Declared] | Resolved


def find_name(source: Source, name: str) -> Lookup:
    """The declarations of a bare identifier, or else the whole answer."""
    if (imported := source.imports.named.get(name)) is not None:
        return Resolved(Found(), Imported(imported))
    package = source.package
    dotted = source.imports.dotted if is_exported(name) else []
    suppliers = [each for each in dotted if isinstance(each, Package)]
    layers = [package.external_tests] if source.is_external else list(package.layers(source))
    layers += [layer for supplier in suppliers for layer in supplier.layers(source)]
    found = _search(layers, name)
    if isinstance(found, list):
        return found
    if name in PREDECLARED:
        return _predeclared(name)
    if not source.is_external:
        suppliers.insert(0, package)
    # Only test files can add to an external test package, so no solution could supply the name there.
    if found or not suppliers or any(isinstance(each, str) and may_export(each, name) for each in dotted):
        return found or Resolved(CannotTell())
    return _missing(source, suppliers[0], name)


def find_qualified(source: Source, package: Package | str, name: str) -> Lookup:
    if isinstance(package, str):
        # The fields of a C struct are visible whatever their case, unlike a dependency's.
        if package == "C" or not source.package.has_dependency(package):
            return UNRESOLVED
        return FOREIGN._replace(meaning=Foreign(f"{package}.{name}"))
    return _search(list(package.layers(source)), name) or _missing(source, package, name)


def damage_among(layers: Iterable[Layer], name: str) -> Resolved | None:
    path = next(filter(None, (layer.damaged_by(name) for layer in layers)), None)
    return Resolved(CannotTell(path)) if path else None


def _search(layers: list[Layer], name: str) -> Lookup | None:
    return next(filter(None, (layer.find(name) for layer in layers)), None) or damage_among(layers, name)


def _predeclared(name: str) -> Resolved:
    if name == "error":
        return Resolved(Found(), TypeName(Foreign(name)))
    return Resolved(Found(), TypeName(Basic()) if name in BASIC_TYPES else Builtin(name))


def _missing(source: Source, package: Package, name: str) -> Resolved:
    if source.facts.has_damaged_header:
        return Resolved(CannotTell(source.path))
    # What the base's own code uses and lacks is generated at build time, and could be anything.
    meaning = Undeclared(package, name) if source.is_test_side else None
    return Resolved(Missing(package.symbol(name, "name")), meaning)
