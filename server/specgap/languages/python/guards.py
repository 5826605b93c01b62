"""Recognises code that expects a name to be absent, or gets by without it."""

import re

from tree_sitter import Node

from specgap.languages.python.expressions import Source, children

IMPORTS, ATTRIBUTES, KEYWORDS = "<import>", "<attribute>", "<keyword>"
EVERYTHING = frozenset({IMPORTS, ATTRIBUTES, KEYWORDS})

IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})
CAUGHT = {
    **{error: {IMPORTS} for error in IMPORT_ERRORS},
    "AttributeError": {ATTRIBUTES},
    "TypeError": {KEYWORDS},
    "Exception": EVERYTHING,
    "BaseException": EVERYTHING,
}
EXPECTS = re.compile(r"raises|suppress|assert_?raises\w*", re.IGNORECASE)
PROBE = re.compile(
    r"""\b(?:hasattr|getattr)\([^"'\n]*["'](\w+)["']|["'](\w+)["'] (?:not )?in (?:dir|vars)\("""
)
EXCUSED = re.compile(
    r"""@(?:\w+\.)*(?:xfail|XFAIL|expectedFailure|skip|SKIP)(?:\(\s*(?:(?:reason|strict) *=|["']|\)).*)?""",
    re.DOTALL,
)
FAILS = re.compile(r"\braise\b(?! \S*Skip)|\bfail\(|\bassert (?:False|0)\b")


def of_try(source: Source, statement: Node) -> frozenset[str]:
    """What the handlers forgive. One that fails the test forgives nothing."""
    guards: set[str] = set()
    for clause in statement.children:
        if clause.type == "except_clause" and not FAILS.search(source.text(clause)):
            caught = clause.child_by_field_name("value")
            guards |= _caught(source, caught) if caught else EVERYTHING
    return frozenset(guards)


def of_with(source: Source, statement: Node) -> frozenset[str]:
    guards: set[str] = set()
    for item in children(children(statement)[0]):
        value = item.child_by_field_name("value")
        call = value.named_children[0] if value and value.type == "as_pattern" else value
        if call and call.type == "call":
            guards |= of_call(source, call)
    return frozenset(guards)


def of_call(source: Source, call: Node) -> frozenset[str]:
    """What `pytest.raises(...)` and its like expect."""
    callee = source.callee(call)
    if not EXPECTS.fullmatch(callee):
        return frozenset()
    positional = source.arguments(call)[0]
    errors = positional if callee == "suppress" else positional[:1]
    return frozenset().union(*(_caught(source, error) for error in errors))


def of_decorator(source: Source, decorator: Node) -> frozenset[str]:
    """A test that is always skipped, or is meant to fail, needs nothing."""
    return (
        EVERYTHING if EXCUSED.fullmatch(source.text(decorator).strip()) else of_condition(source, decorator)
    )


def of_condition(source: Source, condition: Node) -> frozenset[str]:
    """The names that a condition looks for before they are used."""
    text = source.text(condition)
    return (
        frozenset(a or b for a, b in PROBE.findall(text))
        if "attr(" in text or " in " in text
        else frozenset()
    )


def _caught(source: Source, errors: Node) -> frozenset[str]:
    return frozenset().union(*(CAUGHT.get(word, ()) for word in source.words(errors)))
