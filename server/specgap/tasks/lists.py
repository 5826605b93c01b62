"""Lists of tests in a task's files: reading their ids, and dropping some with all else as it was."""

import json
from collections.abc import Iterable, Set
from typing import Any

from specgap.positions import Lines
from specgap.tasks.rows.ids import read_ids, without_ids
from specgap.tasks.rows.json_text import holding, members, with_items


def listed_ids(stored: Any) -> list[str] | None:
    """None if it is no list of ids."""
    return read_ids(list(map(_id, stored)) if isinstance(stored, list) else stored)


def without_json_items(text: str, lists: Iterable[tuple[str, ...]], ids: Set[str]) -> str:
    """Each of the `lists` is the path of keys to a list of ids, or to an object whose keys are ids."""
    for keys in lists:
        text = _without_at(text, keys, ids)
    return text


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


def _without_at(text: str, keys: tuple[str, ...], ids: Set[str]) -> str:
    if not text.lstrip().startswith(("{", "[")):
        stored = json.loads(text)
        return holding(text, without_ids(stored, ids)) if stored and isinstance(stored, str) else text
    found = list(members(text))
    pieces: list[str | None] = []
    for item in found:
        value = text[item.value_start : item.end]
        if keys and item.key == keys[0]:
            value = _without_at(value, keys[1:], ids)
        is_dropped = not keys and str(item.key or _id(item.value)) in ids
        pieces.append(None if is_dropped else text[item.start : item.value_start] + value)
    return with_items(text, [(item.start, item.end) for item in found], pieces)


def _id(item: Any) -> Any:
    return item.get("test_id") if isinstance(item, dict) else item
