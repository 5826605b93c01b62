"""The calls by which test libraries name a module or a member in a string, or compare a value."""

import re

from specgap.languages.typescript.sites import Site

_LIBRARIES = frozenset({"jest", "vi", "vitest"})
_MOCKS = frozenset({"mock", "doMock", "unmock", "doUnmock", "dontMock", "setMock", "unstable_mockModule"})
_SPIES = frozenset(
    {"spyOn", "spyOnProperty", "replaceProperty", "stub", "spy", "replace", "replaceGetter", "method"}
)
_COMPARISONS = frozenset({"toEqual", "toStrictEqual", "toMatchObject", "toContainEqual", "eql", "equal"})
_ASSERTIONS = frozenset({"deepEqual", "deepStrictEqual", "partialDeepStrictEqual"})
_ABSENCE = re.compile(
    r"\s*\)?\s*\.(?:toBeUndefined|toBeFalsy|not\.toBeDefined|to\.be\.undefined|to\.not\.exist|toBe\(undefined)|\s*(?:,|[=!]==?)\s*undefined\b"
)


def mocked(call: Site) -> Site | None:
    """The specifier of `jest.mock("…")` and its kin. A virtual mock needs no module."""
    arguments = call.arguments
    if (
        call.called not in _MOCKS
        or not arguments
        or call.parts[0].text.partition(".")[0].strip() not in _LIBRARIES
    ):
        return None
    if any("virtual" in options.text for options in arguments[2:]):
        return None
    specifier = (
        arguments[0].arguments[0]
        if arguments[0].called == "import" and arguments[0].arguments
        else arguments[0]
    )
    return specifier if specifier.string else None


def mocked_by(factory: Site) -> Site | None:
    return mocked(factory.up.up) if factory.up.kind == "arguments" else None


def spied(call: Site) -> tuple[Site, Site] | None:
    """The object and the name in `spyOn(object, "name")`, or in `expect(object).toHaveProperty("name")`."""
    arguments = call.arguments
    if call.called in _SPIES and len(arguments) > 1 and arguments[1].string:
        is_library = call.called not in ("replace", "method") or re.search(
            r"(?i)sinon|sandbox|mock", call.parts[0].text
        )
        return (arguments[0], arguments[1]) if is_library else None
    subject = subject_of(call) if call.called == "toHaveProperty" and arguments else None
    return (subject, arguments[0]) if subject and (arguments[0].string or "").isidentifier() else None


def compared_with(call: Site) -> Site | None:
    """The `a` of `expect(a).toEqual(…)` or `assert.deepEqual(a, …)`."""
    if call.called in _ASSERTIONS and len(call.arguments) > 1:
        return call.arguments[0]
    return subject_of(call) if call.called in _COMPARISONS else None


def is_partial_matcher(call: Site) -> bool:
    return call.called in ("objectContaining", "arrayContaining")


def expects_absence(name: Site) -> bool:
    """Whether the test goes on to assert that a member is not there."""
    end = name.node.end_byte
    return _ABSENCE.match(name.source.syntax.source[end : end + 80].decode(errors="replace")) is not None


def expects_failure(specifier: Site) -> bool:
    """Whether a module is loaded inside `try`, or inside an assertion that may be that loading it fails."""
    for site in specifier.around():
        if site.called in ("expect", "throws", "rejects") or (
            site.kind == "try_statement" and site.field("handler")
        ):
            return True
    return False


def subject_of(matcher: Site) -> Site | None:
    """What `expect` was given, unless the matcher is negated."""
    site = matcher.callee
    while site and site.kind == "member_expression" and site.parts[-1].text not in ("not", "rejects"):
        site = site.first
    return site.arguments[0] if site and site.called == "expect" and site.arguments else None
