"""The types that a test shows a value to have, by `instanceof` or a type guard."""

import re
from collections import defaultdict

from specgap.languages.typescript import annotations, calls, mocks, nodes, scopes, values
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import EMPTY, FOREIGN, NOTHING, UNKNOWN, Shape, parts, several
from specgap.languages.typescript.sites import Site, kept

_GUARD = re.compile(r"is|has|assert|check|ensure|expect\w|valid|match|satisf|can[A-Z]|.*[gG]uard")
_INSTANCE_CHECK = re.compile(r"(?i)\w*instanceOf")
_LONGEST_PATH = 5

_Path = tuple[object, ...]


def narrowed(site: Site, shape: Shape) -> Shape:
    """An expression's value, and all that the file checks it to be, wherever it does."""
    path = _path(site) if site.source.is_test_side else ()
    subjects = _checks(site.source.root).get(path) if path else None
    return several([shape, _shown(site.source.root, path)]) if subjects and site not in subjects else shape


def _path(site: Site) -> _Path:
    """`a.b.c` as a declaration and its names, if it is no more than that."""
    names: list[str] = []
    site = site.bare
    while site.kind == "member_expression" and len(names) < _LONGEST_PATH:
        names.append(site.parts[-1].text)
        site = site.parts[0].bare
    return (*scopes.bindings(site)[:1], site.text, *names) if site.kind == "identifier" else ()


@kept
def _checks(root: Site) -> dict[_Path, dict[Site, Site]]:
    """Each check, by the expression that it is about."""
    found: dict[_Path, dict[Site, Site]] = defaultdict(dict)
    for site in root.within():
        for subject in _subjects(site):
            if path := _path(subject):
                found[path][subject] = site
    return found


def _subjects(check: Site) -> list[Site]:
    """What an operator tests, or what a call that is named like a guard is about."""
    if check.kind == "binary_expression" and check.part("instanceof", "in"):
        return [check.parts[-1 if check.part("in") else 0]]
    if check.kind != "call_expression":
        return []
    if _INSTANCE_CHECK.fullmatch(check.called):
        return [subject] if (subject := mocks.subject_of(check)) else check.arguments[:1]
    return (check.arguments or check.parts[0].parts)[:1] if _GUARD.match(check.called) else []


@remembered(UNKNOWN)
def _shown(root: Site, path: _Path) -> Shape:
    return several(map(_type_checked, _checks(root)[path].values()))


def _type_checked(check: Site) -> Shape:
    if check.part("in"):
        return FOREIGN
    if check.kind not in nodes.CALLS or _INSTANCE_CHECK.fullmatch(check.called):
        return calls.instance(values.value((check.arguments or check.parts)[-1], EMPTY), ())
    shown = [NOTHING]
    for site, env in (
        each for part in parts(values.value(check.callee, EMPTY)) for each in calls.signatures(part)
    ):
        written = site.field("return_type")
        inside = written.within() if written else ()
        shown += [
            annotations.shape_of(each.field("type"), env) for each in inside if each.kind == "type_predicate"
        ]
    return several(shown)
