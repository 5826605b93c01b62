"""What is already declared where a need would go."""

from collections.abc import Iterator

from specgap.languages.protocol import Neighbour
from specgap.languages.python.facts import Argument, Imported, is_class_name, is_dunder
from specgap.languages.python.resolver import Resolver
from specgap.languages.python.values import Declaration, File, Module, Site
from specgap.model import Kind, Symbol

# A facade that re-exports more names than this is not followed to each of their files.
MAX_FOLLOWED = 40


def neighbours(resolver: Resolver, symbol: Symbol) -> list[Neighbour]:
    if symbol.owner is None:
        module = resolver.inference.modules.at(symbol.module)
        found = _in_module(resolver, module, module.file) if module and module.file else iter(())
    elif (owner := resolver.symbols.owner_of(symbol)) is None:
        return []
    else:
        found = _parameters(resolver, owner) if symbol.kind == "parameter" else _members(resolver, owner)
    return [neighbour for neighbour in found if not is_dunder(neighbour.name)]


def _members(resolver: Resolver, cls: Site) -> Iterator[Neighbour]:
    if cls.is_class:
        lineage = resolver.inference.classes.lineage(cls)
        declared = map(lineage.declaration, cls.facts.names | cls.as_class.attributes)
        yield from (_described(resolver.symbols.of_member(cls, own)) for own in declared if own)


def _parameters(resolver: Resolver, callee: Site) -> Iterator[Neighbour]:
    """A class with no constructor of its own or its ancestors' takes its annotated fields."""
    if callee.is_class:
        classes = resolver.inference.classes.lineage(callee).classes
        constructors = (cls.child(name) for cls in classes for name in ("__init__", "__new__"))
        if (constructor := next(filter(None, constructors), None)) is None:
            fields = {
                name: own[0].annotation for cls in classes[::-1] for name, own in cls.facts.names.items()
            }
            yield from (Neighbour(name, "parameter", held) for name, held in fields.items() if held)
            return
        callee = constructor
    function = callee.as_function
    for name in function.parameters:
        binding = function.names[name][0]
        if isinstance(binding.value, Argument) and name in function.keywords - {"self", "cls"}:
            yield Neighbour(name, "parameter", binding.annotation)
    yield from (Neighbour(name, "parameter") for name in sorted(function.rest.read if function.rest else ()))


def _in_module(resolver: Resolver, module: Module, file: File) -> Iterator[Neighbour]:
    offered = {
        name: own for name in _offered(resolver, file) if (own := _declaration(resolver, module, name))
    }
    borrowed = {name for name, own in offered.items() if isinstance(own.bindings[0].value, Imported)}
    for name, own in offered.items():
        if name in borrowed and len(borrowed) > MAX_FOLLOWED:
            kind: Kind = "constant" if name.isupper() else "type" if is_class_name(name) else "name"
            yield Neighbour(name, kind)
        else:
            yield _described(resolver.symbols.of_global(module, own))


def _declaration(resolver: Resolver, module: Module, name: str) -> Declaration | None:
    found = resolver.inference.names.in_module(module, name)
    return found if isinstance(found, Declaration) and found.bindings else None


def _offered(resolver: Resolver, start: File) -> dict[str, None]:
    """What a module defines, what it lists in `__all__`, and what a package takes from the project."""
    modules = resolver.inference.modules
    names: dict[str, None] = {}
    files = [start]
    for file in files:
        exports, is_package = file.outline.exports or (), file.path.endswith("__init__.py")
        for name, bindings in Site(file).facts.names.items():
            value = bindings[-1].value
            if (
                not isinstance(value, Imported)
                or name in exports
                or (is_package and value.name and isinstance(modules.imported(file, value), Module))
            ):
                names[name] = None
        starred = (modules.imported(file, star) for star in file.outline.stars)
        files += [m.file for m in starred if isinstance(m, Module) and m.file and m.file not in files]
    return names


def _described(symbol: Symbol) -> Neighbour:
    signature = symbol.signature or ""
    separator = ") -> " if symbol.kind in ("function", "method") else f"{symbol.name}: "
    yields = signature.partition(separator)[2] if symbol.kind != "type" else ""
    return Neighbour(symbol.word, symbol.kind, yields or None)
