"""The options that a test passes to a function, or to a parameter, that is yet to be written.

Nothing declares them, so it is the test that must show a key to be an option rather than data.
"""

import re

from specgap.languages.typescript import calls, nodes, outline, scopes, standard, symbols, values
from specgap.languages.typescript.demand import Demand
from specgap.languages.typescript.shapes import EMPTY, Function, parts
from specgap.languages.typescript.sites import Site, kept
from specgap.model import Symbol

_ASSERTION = re.compile(r"(?:expect|assert|t\.)")
_TAKES_ANYTHING = re.compile(r"(?:is|has)[A-Z]|(?i:.*(?:equal|merge|clone|hash|stringify|serialize))")


def call_given(demand: Demand) -> Site | None:
    """The call to which this key looks like an option: it is in the one literal that the call is given."""
    if demand.role != "key" or demand.is_silenced:
        return None
    literal, name = _literal(demand.site), demand.name
    if literal.kind != "object" or literal.up.kind != "arguments":
        return None
    call = literal.up.up
    if len(name) < 3 or not name.isidentifier() or name in standard.COMMON_KEYS:
        return None
    if _TAKES_ANYTHING.match(call.called) or _literal_count(literal.up) > 1:
        return None
    return None if _comes_back(demand.site.source.root, name) else call


def beyond_parameters(key: Site, call: Site) -> Symbol | None:
    """The option, if the function is the project's and takes no object in the literal's place."""
    functions = [part for part in parts(values.value(call.callee, EMPTY)) if isinstance(part, Function)]
    sites = [signature.site for part in functions for signature in calls.signatures(part)]
    for site in sites:
        listed, source = scopes.parameters(site), site.source
        taker = listed[_literal(key).position :][:1]
        if not all(map(_is_primitive, taker)) or any(map(calls.is_rest, listed)):
            return None
        if (
            source.is_test_side
            or site.node.has_error
            or any(map(site.holds, source.occurrences("arguments")))
        ):
            return None
    is_declared = sites and (sites[-1].field("body") or sites[-1].field("name"))
    return symbols.option_symbol(sites[-1], key.word) if is_declared else None


def siblings(key: Site) -> list[str]:
    return [word for word in _keys(_literal(key)) if word != key.word]


def _is_primitive(parameter: Site) -> bool:
    if written := parameter.field("type"):
        return written.parts[-1].text in ("boolean", "number", "string") if written.parts else False
    default = parameter.field("value")
    return parameter.source.is_typed and default is not None and default.kind in nodes.LITERALS


def _literal(key: Site) -> Site:
    return key.up if key.up.kind == "object" else key.up.up


@kept
def _keys(literal: Site) -> list[str]:
    return [key.word for key in map(outline.name_of, literal.parts) if key and key.word]


@kept
def _literal_count(listed: Site) -> int:
    return sum(argument.kind == "object" for argument in listed.parts)


@kept
def _comes_back(root: Site, name: str) -> bool:
    """Whether the test reads the key, or expects it of a result, as it would of data that passes through."""
    return name in _expected_words(root) or any(
        site.fills("property") for site in root.source.occurrences(name)
    )


@kept
def _expected_words(root: Site) -> set[str]:
    """The words of what assertions compare their subjects with."""
    words: set[str] = set()
    end = 0
    for call in root.within():
        if call.kind == "call_expression" and call.node.start_byte >= end and _ASSERTION.match(_start(call)):
            is_matcher = _start(call).startswith("expect") and call.called != "expect"
            expected = call.arguments[0 if is_matcher else 1 :]
            if not any(each.kind in nodes.FUNCTIONS for each in expected):
                words.update(word for each in expected for word in re.findall(r"\w+", each.text))
                end = call.node.end_byte
    return words


def _start(call: Site) -> str:
    start = call.node.start_byte
    return call.source.syntax.source[start : start + len("expect")].decode(errors="replace")
