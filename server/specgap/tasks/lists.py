"""Dropping ids from stored lists of tests, with all else as it was."""

from collections.abc import Set
from typing import Any

from specgap.positions import Lines


def without_lines(text: str, ids: Set[str]) -> str:
    lines = Lines(text)
    numbers = range(1, lines.position(len(text))[0] + 1)
    return "".join(
        text[lines.start(number) : lines.start(number + 1)]
        for number in numbers
        if lines.line(number).strip() not in ids
    )


def without_toml_items(text: str, table: str, key: str, ids: Set[str]) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    items = document[table][key]
    for at in reversed(range(len(items))):
        if items[at] in ids:
            del items[at]
    return str(document.as_string())
