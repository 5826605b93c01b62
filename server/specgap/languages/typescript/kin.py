"""What the base already declares beside a need, and the contracts that may give it its name."""

from collections.abc import Iterator

from specgap.languages.protocol import Ground, Neighbour
from specgap.languages.typescript import (
    annotations,
    calls,
    members,
    modules,
    nodes,
    outline,
    scopes,
    symbols,
    values,
)
from specgap.languages.typescript.comparison import owner_sites
from specgap.languages.typescript.project import Project, Source
from specgap.languages.typescript.shapes import EMPTY, Declared, Member, Module, Shape, parts
from specgap.languages.typescript.signatures import value_given
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import EXPORTS, PROTOTYPE, holder_declared, writes
from specgap.model import Symbol

_PROTOCOLS = {
    "Iterator": ("next", "return", "throw"),
    "IterableIterator": ("next", "return", "throw"),
    "AsyncIterator": ("next", "return", "throw"),
    "PromiseLike": ("then",),
}


def neighbours(project: Project, symbol: Symbol) -> list[Neighbour]:
    source = project.module(symbol.module)
    if source is None or source.is_test_side or symbol.kind == "module":
        return []
    if symbol.owner is None:
        found = {name: _top(name, site) for name, site in _top_names(source)}
        return list(found.values())
    owners = owner_sites(project, symbol)
    sites = (
        site
        for owner in owners
        for site in (_options(owner, symbol) if symbol.kind == "parameter" else _own(owner))
    )
    named = {site.word: site for site in sites if site.word != "constructor"}
    is_option = symbol.kind == "parameter"
    return [
        Neighbour(name, "parameter" if is_option else symbols.kind_of_member(site), _yields(site))
        for name, site in named.items()
    ]


def grounds(project: Project, symbol: Symbol, declared: Site | None) -> list[Ground]:
    """`declared` is the solved code's member. A contract counts only if it has the member in the base."""
    owners = [declared.up.up.up] if declared else [site.up for site in owner_sites(project, symbol)]
    found = []
    for owner in (each for each in owners if each.kind in nodes.CLASSES and symbol.kind != "parameter"):
        for written in outline.implemented(owner):
            name = written.text.partition("<")[0].rpartition(".")[2]
            if symbol.name in _PROTOCOLS.get(name, ()):
                found.append(Ground(name, f"`{symbol.name}` is a method of the interface `{name}`"))
        for site in _contracts(owner, symbol.name):
            name, module = symbols.name_of(site), site.source.module
            old = owner_sites(project, Symbol(symbol.name, symbol.kind, module, module, name))
            if old and isinstance(
                members.look_up(annotations.declared(Member(old), (), EMPTY), symbol.name), Member
            ):
                noun = "abstract class" if site.kind in nodes.CLASSES else "interface"
                found.append(Ground(name, f"`{symbol.name}` is a member of the {noun} `{name}`"))
    return list(dict.fromkeys(found))


def _contracts(owner: Site, name: str) -> Iterator[Site]:
    """The interfaces and abstract classes above a class that have a member."""
    reached, seen = [Declared((owner,))], {owner}
    for declared in reached:
        above: list[Shape] = list(members.bases(declared))
        above += [annotations.shape_of(each, EMPTY) for each in outline.implemented(declared.sites[0])]
        for part in (part for shape in above for part in parts(shape)):
            if isinstance(part, Declared) and (site := part.sites[0]) not in seen:
                seen.add(site)
                reached.append(part)
                is_contract = site.kind not in ("class", "class_declaration")
                if is_contract and isinstance(members.look_up(part, name), Member):
                    yield site if site.field("name") else site.up


def _top_names(start: Source) -> Iterator[tuple[str, Site]]:
    for name, sites in scopes.declared_in(start.root).items():
        yield from [(name, sites[0])] if not scopes.is_alias(sites[0]) else ()
    reached = [start]
    for source in reached:
        exports = outline.exports(source.root)
        yield from ((name, sites[0]) for name, sites in exports.names.items() if sites and name != "default")
        starred = (
            module.source for module in map(modules.imported, exports.stars) if isinstance(module, Module)
        )
        reached += [each for each in starred if each not in reached]
    if not outline.exports(start.root).is_module:
        yield from ((site.word, site) for site in (*_listed(modules.whole(start)), *_written(start, EXPORTS)))


def _top(name: str, site: Site) -> Neighbour:
    behind = modules.unaliased(Member((site,)))
    declared = behind.sites[0] if isinstance(behind, Member) and behind.sites else site
    return Neighbour(
        name, symbols.export_symbol(Member((site,)), name, site.source.module).kind, _yields(declared)
    )


def _own(owner: Site) -> Iterator[Site]:
    site = owner.up
    if site.kind == "type_alias_declaration":
        yield from _listed(annotations.shape_of(site.field("value"), EMPTY))
    elif site.kind in nodes.NAMED_TYPES:
        yield from _listed(Declared((site,)))
    else:
        yield from _listed(values.value(value_given(owner), EMPTY))
    holder = holder_declared(owner)
    yield from (*_written(owner.source, holder), *_written(owner.source, (*holder, PROTOTYPE)))


def _options(owner: Site, symbol: Symbol) -> Iterator[Site]:
    """The keys that a callable's parameters list or destructure."""
    takers = [each for each in _own(owner) if each.word == symbol.owner] if symbol.scope else [owner]
    for taker in takers:
        function = Declared((taker.up,), is_static=True) if taker.up.kind in nodes.CLASSES else None
        sites = (
            [each.site for each in calls.signatures(function)]
            if function
            else [value_given(taker) or taker.up]
        )
        for parameter in (each for site in sites for each in scopes.parameters(site)):
            pattern = scopes.pattern_of(parameter)
            yield from filter(
                None, map(outline.name_of, pattern.parts if pattern.kind == "object_pattern" else ())
            )
            yield from _listed(annotations.shape_of(parameter.field("type"), EMPTY))


def _listed(shape: Shape) -> Iterator[Site]:
    for site in (site for part in parts(shape) if isinstance(part, Declared) for site in part.sites):
        if site.kind in nodes.NAMESPACES:
            tables = [outline.exports(site.field("body") or site).names]
        else:
            tables = [outline.members(site).names, outline.members(site).statics]
        yield from (sites[0] for table in tables for sites in table.values() if sites)


def _written(source: Source, holder: tuple[int | str, ...]) -> list[Site]:
    targets = writes(source.root).targets
    return [
        sites[0].parts[-1]
        for key, sites in targets.items()
        if key[:-1] == holder and sites and sites[0].parts
    ]


def _yields(name: Site) -> str | None:
    value = value_given(name)
    written = name.up.field("return_type", "type") or (value and value.field("return_type"))
    return " ".join(written.text.lstrip(":").split()) if written else None
