"""The types that a test shows a value to have, by `instanceof` or a type guard."""

from collections import defaultdict
from collections.abc import Iterator

from specgap.languages.typescript import annotations, calls, nodes, scopes, values
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import EMPTY, FOREIGN, UNKNOWN, Shape, parts, several
from specgap.languages.typescript.sites import Site, kept

_MOST_CHECKS = 40


def narrowed(site: Site) -> Shape:
    """An expression's value, and all that the file checks it to be, wherever it does."""
    path = _path(site)
    checks = _checks(path[0].source.root).get(_key(path)) if path else None
    shape = values.value(site, EMPTY)
    return (
        several([shape, *(each for check in checks[:_MOST_CHECKS] for each in _shown(check))])
        if checks
        else shape
    )


def _path(site: Site) -> list[Site]:
    """`a.b.c` as its names, if it is no more than that."""
    names: list[Site] = []
    site = site.bare
    while site.kind == "member_expression" and len(names) < 4:
        names.insert(0, site.parts[-1])
        site = site.parts[0].bare
    return [site, *names] if site.kind == "identifier" else []


def _key(path: list[Site]) -> tuple[object, ...]:
    return (scopes.bindings(path[0])[:1], *(name.text for name in path))


@kept
def _checks(root: Site) -> dict[tuple[object, ...], list[Site]]:
    """The expressions that are tested with an operator, or passed first to what is named like a guard."""
    found = defaultdict(list)
    for site in root.within():
        if site.kind == "binary_expression" and site.part("instanceof", "in"):
            subject = site.parts[-1 if site.part("in") else 0]
        elif site.kind == "call_expression" and site.arguments and _is_condition(site):
            subject = site.arguments[0]
        else:
            continue
        if path := _path(subject):
            found[_key(path)].append(site)
    return found


def _is_condition(call: Site) -> bool:
    return call.up.kind not in ("member_expression", "variable_declarator", "await_expression")


@remembered((UNKNOWN,))
def _shown(check: Site) -> tuple[Shape, ...]:
    if check.kind not in nodes.CALLS:
        return (FOREIGN if check.part("in") else calls.instance(values.value(check.parts[-1], EMPTY), ()),)
    if check.called in ("instanceOf", "isArray", "assertInstanceOf"):
        return (calls.instance(values.value(check.arguments[-1], EMPTY), ()),)
    return tuple(_predicates(values.value(check.callee, EMPTY)))


def _predicates(guard: Shape) -> Iterator[Shape]:
    for site, env in (each for part in parts(guard) for each in calls.signatures(part)):
        written = site.field("return_type")
        for each in written.within() if written and written.kind != "type_annotation" else ():
            if each.kind == "type_predicate":
                yield annotations.shape_of(each.field("type"), env)
