"""A declaration on one line, with no body and no default values."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from specgap.languages.typescript import nodes, outline
from specgap.languages.typescript.sites import Site

_LITERALS = frozenset({"string", "number", "true", "false", "null", "regex"})
_LONGEST_ALIAS = 160


def signature(names: Sequence[Site], spelled: str, is_member: bool = False) -> str | None:
    """`spelled` is the name that the tests know it by. Overloads come one after another."""
    overloads = [name for name in names if name.up.kind in nodes.FUNCTIONS and not name.up.field("body")]
    is_implemented = overloads and all(name.up.kind in nodes.FUNCTIONS for name in names)
    lines = (_declaration(name, spelled, is_member) for name in (overloads if is_implemented else names[:3]))
    return "; ".join(dict.fromkeys(filter(None, lines))) or None


def literal(name: Site) -> str | None:
    """The source text of a constant's or a variant's value, if that is a literal."""
    value = value_given(name)
    is_number = value and value.kind == "unary_expression" and value.parts[-1].kind == "number"
    return value.text if value and (value.kind in _LITERALS or is_number or value.string) else None


def value_given(name: Site) -> Site | None:
    """The expression that a variable, a key or an assignment's target is set to."""
    around = name.up.up if name.up.kind in ("member_expression", "subscript_expression") else name.up
    value = around.field("value", "right") if around.kind not in nodes.TYPE_DECLARATIONS else None
    return value and value.bare


def definition(site: Site, spelled: str) -> str | None:
    """Of a function or class that is a value."""
    if site.kind in nodes.CLASSES:
        return _class(site, spelled)
    if site.kind not in nodes.FUNCTIONS:
        return None
    start = ("async " if site.part("async") else "") + ("function* " if site.part("*") else "function ")
    return start + spelled + _call(site)


def _declaration(name: Site, spelled: str, is_member: bool) -> str | None:
    site, value = name.up, value_given(name)
    if site.kind in nodes.CLASSES or site.kind in nodes.FUNCTION_DECLARATIONS:
        return definition(site, spelled)
    if site.kind == "type_alias_declaration":
        whole = _line(site, {name: spelled}).rstrip(";")
        is_plain = "{" not in whole and len(whole) <= _LONGEST_ALIAS
        return whole if is_plain else f"type {spelled}{_line(site.field('type_parameters'))}"
    if site.kind in nodes.NAMED_TYPES or site.kind in nodes.METHODS:
        return _line(site, {name: spelled}, site.field("body"))
    is_function = value is not None and value.kind in nodes.FUNCTIONS and not site.field("type")
    if site.kind in nodes.FIELDS or site.kind in nodes.PARAMETERS:
        head = _line(site, {}, site.part("=") if site.kind in nodes.FIELDS else None)
        if value and is_function:
            return f"{head.removesuffix(name.text)}{_method(value, spelled)}"
        return head if head != name.text else None
    if site.kind == "variable_declarator" and not is_function and not (value and value.kind == "class"):
        written = _line(site.field("type"))
        return f"{site.up.text.split(None, 1)[0]} {spelled}{written}" if written else None
    if value and value.kind in nodes.FUNCTIONS and is_member and site.kind != "variable_declarator":
        return _method(value, spelled)
    return definition(value, spelled) if value else None


def _method(function: Site, spelled: str) -> str:
    return f"{'async ' if function.part('async') else ''}{spelled}{_call(function)}"


def _call(function: Site) -> str:
    alone = function.field("parameter")
    listed = f"({alone.text})" if alone else _line(function.field("parameters"))
    return _line(function.field("type_parameters")) + listed + _line(function.field("return_type"))


def _class(site: Site, spelled: str) -> str:
    """With its constructor, which is what a test calls."""
    head = (
        f"{'abstract ' if site.part('abstract') else ''}class {spelled}{_line(site.field('type_parameters'))}"
    )
    head = f"{head} {_line(site.part('class_heritage'))}".replace("  ", " ").strip()
    maker = signature(outline.members(site).names.get("constructor", []), "constructor")
    return f"{head} {{ {maker} }}" if maker else head


def _line(site: Site | None, renamed: dict[Site, str] | None = None, until: Site | None = None) -> str:
    if site is None:
        return ""
    text, at = b"", site.node.start_byte
    source, end = site.source.syntax.source, until.node.start_byte if until else site.node.end_byte
    for start, stop, new in sorted(_edits(site, renamed or {}, end), key=lambda edit: edit[:2]):
        if at <= start < end:
            text, at = text + source[at:start] + new.encode(), stop
    line = " ".join((text + source[at:end]).decode(errors="replace").split())
    return re.sub(r"(?<=[(<\[]) |,? (?=[)\]])|(?<!=),? (?=>)|[,;](?= \})| (?=[,;])|(?<=[=:] )[|&] ", "", line)


def _edits(whole: Site, renamed: dict[Site, str], end: int) -> Iterator[tuple[int, int, str]]:
    """Comments, decorators and default values go. A parameter that had a default is marked optional."""
    for site in whole.within():
        node = site.node
        if node.start_byte >= end:
            return
        if site in renamed or site.kind in ("comment", "decorator"):
            yield node.start_byte, node.end_byte, renamed.get(site, "")
        elif site.kind in nodes.PARAMETERS or site.kind.endswith("assignment_pattern"):
            pattern = site.field("pattern", "left")
            if pattern and site.field("value", "right"):
                is_parameter = site.kind in nodes.PARAMETERS or site.up.kind == "formal_parameters"
                yield pattern.node.end_byte, pattern.node.end_byte, "?" if is_parameter else ""
                yield (site.field("type") or pattern).node.end_byte, node.end_byte, ""
        elif site.kind == "object_type":
            listed = [child for child in node.children if child.type != "comment"]
            for member, following in pairwise(listed):
                if member.is_named and following.is_named:
                    yield member.end_byte, member.end_byte, ";"
