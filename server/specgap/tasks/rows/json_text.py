"""Finding and changing values in valid JSON, with the layout and spelling of all else as they were."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

PUNCTUATION = re.compile(r"[\s,:]*")
UNSAFE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
"""What `str.splitlines` would cut a row at, and what UTF-8 cannot hold."""

_decoder = json.JSONDecoder()


class Member(NamedTuple):
    """An item of an array, or a key and its value in an object."""

    key: str
    value: Any
    start: int
    value_start: int
    end: int


def members(text: str) -> Iterator[Member]:
    at = _skip(text, 0)
    is_object = text[at] == "{"
    at += 1
    while text[start := _skip(text, at)] not in "]}":
        key, after_key = _decoder.raw_decode(text, start) if is_object else ("", start)
        value_start = _skip(text, after_key)
        value, at = _decoder.raw_decode(text, value_start)
        yield Member(key, value, start, value_start, at)


def with_members(text: str, values: Mapping[str, Any]) -> str:
    """The object, with new values for some of its keys."""
    found = list(members(text))
    pieces = [_piece(text, member, values.get(member.key, member.value)) for member in found]
    return with_items(text, [(member.start, member.end) for member in found], pieces)


def holding(text: str, new: Any) -> str:
    """The JSON for a value that is the text's own with parts changed or left out."""
    old = json.loads(text)
    if old == new:
        return text
    if not (old and isinstance(old, dict | list) and type(old) is type(new)):
        written = json.dumps(new, ensure_ascii=text.isascii())
        return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
    found = list(members(text))
    if isinstance(new, dict):
        pieces = [_piece(text, member, new[member.key]) if member.key in new else None for member in found]
    elif len(new) == len(found):
        pieces = [_piece(text, member, value) for member, value in zip(found, new, strict=True)]
    else:
        kept = set(new)
        pieces = [text[member.start : member.end] if member.value in kept else None for member in found]
    return with_items(text, [(member.start, member.end) for member in found], pieces)


def with_items(text: str, spans: Sequence[tuple[int, int]], items: Sequence[str | None]) -> str:
    """A list's text with these items at the spans. None drops one, with what sets it apart from the next."""
    if not spans:
        return text
    opening, closing = text[: spans[0][0]], text[spans[-1][1] :]
    kept = [(number, item) for number, item in enumerate(items) if item is not None]
    if not kept:
        return opening.rstrip() + closing[_skip(closing, 0) :]
    leading = (item + text[spans[number][1] : spans[number + 1][0]] for number, item in kept[:-1])
    return "".join((opening, *leading, kept[-1][1], closing))


def _piece(text: str, member: Member, value: Any) -> str:
    stored = text[member.value_start : member.end]
    return text[member.start : member.value_start] + (
        stored if value is member.value else holding(stored, value)
    )


def _skip(text: str, at: int) -> int:
    found = PUNCTUATION.match(text, at)
    return found.end() if found else at
