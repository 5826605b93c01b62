"""What a file assigns to, by the thing that is assigned to rather than by how it is spelled.

`exports.a`, `module.exports.a`, and `api.a` after `const api = module.exports` are one holder. So are
`A.prototype.b` and the `this.b` in a method of `A`.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from specgap.languages.typescript import nodes, scopes
from specgap.languages.typescript.sites import Site, kept

Holder = tuple[int | str, ...]
"""A declaration's node, or the module's exports, and then the names of properties."""

EXPORTS: Holder = ("exports",)
PROTOTYPE = "prototype"

_EQUALS = re.compile(rb"(?<![=!<>])=(?![=>])")
_STATEMENT_CALL = re.compile(rb"(?:^|[;{])[ \t]*([\w$][\w$.]*)\(", re.MULTILINE)
_MOST_STEPS = 12


class Writes(NamedTuple):
    """`passed` has the arguments of calls made for their effect; `computed`, the values of computed keys."""

    targets: dict[Holder, list[Site]]
    passed: dict[Holder, list[Site]]
    computed: dict[Holder, list[Site]]


@kept
def writes(root: Site) -> Writes:
    found = Writes(defaultdict(list), defaultdict(list), defaultdict(list))
    source = root.source
    for sign in _EQUALS.finditer(source.syntax.source):
        token = source.at(*sign.span())
        if token.kind in ("=", "||=", "??=") and "assignment_expression" in token.up.kind:
            target = (token.up.field("left") or token).bare
            if holder := holder_of(target):
                is_rebinding = target.kind == "identifier" and holder[-1] == PROTOTYPE
                found.targets[holder] += [] if is_rebinding else [target]
            elif target.kind == "subscript_expression" and (holder := holder_of(target.field("object"))):
                found.computed[holder].append(token.up.parts[-1])
    for start in _STATEMENT_CALL.finditer(source.syntax.source):
        call = source.at(start.start(1), start.end())
        while call.up.callee == call:
            call = call.up
        for argument in call.arguments if call.up.kind == "expression_statement" else ():
            if holder := holder_of(argument):
                found.passed[holder].append(argument)
    return found


def holder_of(site: Site | None, steps: int = _MOST_STEPS) -> Holder | None:
    if site is None or not steps:
        return None
    site = site.bare
    if site.kind in ("identifier", nodes.SHORTHAND):
        declared = scopes.bindings(site)
        return holder_declared(declared[0], steps - 1) if declared else (site.text,)
    if site.kind == "this":
        return _holder_of_this(site, steps - 1)
    name = property_of(site)
    outer = name and holder_of(site.field("object"), steps - 1)
    if name is None or outer is None:
        return None
    return EXPORTS if (*outer, name.word) == ("module", "exports") else (*outer, name.word)


def holder_declared(name: Site, steps: int = _MOST_STEPS) -> Holder:
    """A variable is the same holder as the exports or the prototype that it is set to."""
    value = name.up.field("value") if name.up.kind == "variable_declarator" else None
    while value:
        value = value.bare
        is_chained = value.kind == "assignment_expression"
        same = holder_of(value.field("left") if is_chained else value, steps)
        if same and (same == EXPORTS or same[-1] == PROTOTYPE):
            return same
        value = value.field("right") if is_chained else None
    return (name.node.id,)


def holder_made(definition: Site, steps: int = _MOST_STEPS) -> Holder:
    """The holder that a class or function is: its variable, or what it is assigned to."""
    around = definition.up
    if around.kind == "variable_declarator":
        return holder_declared(around.field("name") or around, steps)
    if around.kind == "assignment_expression" and (target := holder_of(around.field("left"), steps)):
        return target
    return ((definition.field("name") or definition).node.id,)


def property_of(selection: Site) -> Site | None:
    """The `b` of `a.b` or `a["b"]`."""
    if selection.kind == "subscript_expression":
        index = selection.field("index")
        return index if index and index.string else None
    return selection.field("property", "name") if selection.kind in nodes.SELECTIONS else None


def owner_of_this(this: Site) -> Site | None:
    """The method, field or function that gives `this` its meaning."""
    owners = nodes.FUNCTIONS - {"arrow_function"} | nodes.FIELDS | {"class_static_block"}
    return next((site for site in this.around() if site.kind in owners), None)


def _holder_of_this(this: Site, steps: int) -> Holder | None:
    owner = owner_of_this(this)
    if owner is None:
        return None
    if owner.up.kind == "class_body":
        made = holder_made(owner.up.up, steps)
        return made if owner.part("static") else (*made, PROTOTYPE)
    literal = owner.up.up if owner.up.kind == "pair" else owner.up
    if literal.kind == "object":
        return holder_made(literal, steps)
    made = holder_made(owner, steps)
    return made[:-1] if made[-2:-1] == (PROTOTYPE,) else (*made, PROTOTYPE)
