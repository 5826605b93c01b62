"""The keys of an object that has no type, as the function that takes it shows them."""

from collections.abc import Iterator

from specgap.languages.typescript import contexts, members, nodes, outline, scopes
from specgap.languages.typescript.shapes import (
    NO_IDEA,
    UNKNOWN,
    Doubt,
    Lack,
    Lookup,
    Member,
    Options,
    Shape,
    first_of,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import property_of

_TESTS = frozenset({"unary_expression", "if_statement", "expression_statement"})
_PASSES = (
    nodes.BRACKETS | nodes.CASTS | {"binary_expression", "ternary_expression", "spread_element", "object"}
)


def look_up(options: Options, name: str) -> Lookup:
    """Of a parameter from which no key at all is read, nothing is known."""
    taker = options.taker
    lookups = list(_follow(taker, name))
    function = next((site for site in taker.around() if site.kind in nodes.FUNCTIONS), taker)
    if not lookups or any(map(function.holds, taker.source.occurrences("arguments"))):
        lookups.append(NO_IDEA)
    return first_of([Lack(Doubt.UNTYPED, holder=options, damaged=taker.source.damaged_by(name)), *lookups])


def _follow(taker: Site, name: str) -> Iterator[Lookup]:
    """Through copies, defaults and `this.options = options`, to each place where a key is read."""
    is_class = taker.kind in nodes.CLASSES
    pending, seen = _fields(taker, "props") if is_class else [taker], set()
    while pending:
        site = pending.pop()
        if site in seen:
            continue
        seen.add(site)
        if site.kind == "object_pattern":
            yield from (_read(key, name, _inner(key)) for key in map(outline.name_of, site.parts) if key)
            pending += [rest.parts[0] for rest in site.parts if rest.kind == "rest_pattern"]
        elif site.kind == "identifier" and site in scopes.bindings(site):
            pending += scopes.mentions(site)
        elif site.fills("object") and (key := property_of(site.up)):
            yield _read(key, name, Options(site.up))
        elif (onward := _onward(site)) is not None:
            pending += onward
        elif site.up.kind == "arguments":
            found = members.look_up(contexts.expected(site), name)
            yield found if isinstance(found, Member) or found.doubt < Doubt.OPEN else NO_IDEA
        else:
            yield NO_IDEA


def _read(key: Site, name: str, shape: Shape) -> Lookup:
    if key.kind == "computed_property_name":
        return NO_IDEA
    return Member((key,), shape=shape) if key.word == name else Lack(Doubt.UNTYPED)


def _inner(key: Site) -> Shape:
    pattern = key.up.field("value") if key.up.kind == "pair_pattern" else None
    return Options(scopes.pattern_of(pattern)) if pattern else UNKNOWN


def _onward(site: Site) -> list[Site] | None:
    """Where an expression's value goes next. None if it goes out of sight."""
    around = site.up
    if around.kind in _TESTS or (site.fills("left") and "assignment" in around.kind):
        return []
    if around.kind in _PASSES and site.kind != nodes.SHORTHAND:
        return [around]
    if around.kind == "arguments" and members.MIXES_IN.fullmatch(around.up.called):
        return [around.up, around.parts[0]] if around.parts[0].kind != "this" else None
    if around.kind == "variable_declarator":
        return around.parts[:1]
    target = around.field("left") if around.kind == "assignment_expression" else None
    if target and target.kind == "identifier":
        return list(scopes.bindings(target))
    if target and target.parts[:1] and target.parts[0].kind == "this":
        owner = next((each for each in site.around() if each.kind in nodes.CLASSES), site.source.root)
        return _fields(owner, target.parts[-1].word)
    return None


def _fields(owner: Site, name: str) -> list[Site]:
    """Each `this.name` in a class."""
    uses = (use.up for use in owner.source.occurrences(name) if owner.holds(use) and use.fills("property"))
    return [use for use in uses if use.parts[0].kind == "this"]
