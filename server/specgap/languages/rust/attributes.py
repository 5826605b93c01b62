"""What an item's attributes say: whether it is a test, when it is compiled, and what it derives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specgap.languages.rust.snippets import Name, Snippet
from specgap.languages.rust.standard import words
from specgap.languages.rust.tokens import Tokens, split, tokenise

_TEST = re.compile(r"(\w+_)?test|rstest|test_case|test_matrix|quickcheck|proptest")
_PROCEDURAL = ("proc_macro", "proc_macro_attribute", "proc_macro_derive")
# Attributes that generate nothing, and the helpers of common derives.
_INERT = words(
    """allow automatically_derived cold deny deprecated doc expect forbid ignore inline link link_name
    link_section export_name must_use no_mangle non_exhaustive repr should_panic target_feature track_caller
    unsafe used warn rustfmt clippy diagnostic stable unstable serde error command clap structopt schemars
    async_trait tracing instrument"""
)
_PLATFORM = {
    "target_os": "linux",
    "target_family": "unix",
    "target_arch": "x86_64",
    "target_endian": "little",
    "target_pointer_width": "64",
}
_FLAGS = {"unix": True, "windows": False, "miri": False, "doctest": False, "FALSE": False, "false": False}


@dataclass(slots=True)
class Marks:
    """`is_test_code` if it is compiled only for tests, and `is_off` if not for tests on Linux on amd64.

    `is_rewritten` says that an attribute macro may add to the item. `paths` are those of `#[path]`.
    `macro` is the name under which a function is a procedural macro, or "" if that is its own.
    """

    is_test: bool = False
    is_test_code: bool = False
    is_off: bool = False
    is_exported: bool = False
    is_macro_use: bool = False
    is_rewritten: bool = False
    macro: str | None = None
    paths: tuple[str, ...] = ()
    derives: tuple[tuple[Name, ...], ...] = ()
    cases: tuple[Tokens, ...] = ()


PLAIN = Marks()


def read_marks(attributes: Sequence[Snippet]) -> Marks:
    if not attributes:
        return PLAIN
    marks = Marks()
    for attribute in attributes:
        _note(marks, tokenise(attribute))
    return marks


def _note(marks: Marks, tokens: Tokens) -> None:
    path = [name.text for name in _path(tokens)]
    if not path:
        return
    name, arguments = path[-1], list(split(tokens[-1].inside or ()))
    if name == "cfg" and arguments:
        in_tests = _holds(arguments[0], is_test=True)
        marks.is_off |= in_tests is False
        marks.is_test_code |= _mentions_test(arguments[0]) and _holds(arguments[0], is_test=False) is False
    elif name == "cfg_attr":
        for attribute in arguments[1:]:
            _note(marks, attribute)
    elif name == "derive":
        marks.derives += tuple(filter(None, (tuple(_path(derive)) for derive in arguments)))
    elif name == "path":
        marks.paths += (tokens[-1].text.strip('"'),)
    elif name == "macro_export":
        marks.is_exported = True
    elif name == "macro_use":
        marks.is_macro_use = True
    elif name in _PROCEDURAL:
        marks.macro = arguments[0][0].text if arguments else ""
    elif _TEST.fullmatch(name) or "case" in path[:1]:
        marks.is_test = marks.is_test_code = True
        marks.cases += tuple(arguments) if name == "test_case" or path[0] == "case" else ()
    elif name == "fixture":
        marks.is_test_code = True
    elif path[0] not in _INERT and not marks.derives:
        # After a derive it is that derive's helper.
        marks.is_rewritten = True


def _path(tokens: Tokens) -> Iterator[Name]:
    for token in tokens:
        if token.is_word:
            yield token.name
        elif token.text != "::":
            return


def _mentions_test(condition: Tokens) -> bool:
    return any(token.text == "test" or _mentions_test(token.inside or ()) for token in condition)


def _holds(condition: Tokens, is_test: bool) -> bool | None:
    """None if it depends on something that is not known, such as a feature."""
    name, last = condition[0].text, condition[-1]
    if last.inside is None:
        if len(condition) == 1:
            return is_test if name == "test" else _FLAGS.get(name)
        return last.text.strip('"') == _PLATFORM[name] if name in _PLATFORM else None
    values = [_holds(each, is_test) for each in split(last.inside)]
    if name == "not":
        return None if None in values else not any(values)
    decisive = name == "any"
    return decisive if decisive in values else None if None in values else not decisive
