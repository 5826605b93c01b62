"""How much a data set may hold. Each limit is tried before the memory that it guards is taken."""

import json
from pathlib import Path
from typing import Any

from specgap.model import Place, SpecgapError

MAX_ROWS = 1_000_000
MOST_BAD_ROWS = 1000
MAX_BLANK_ROWS = 2_000_000
"""A spreadsheet may save every one of its 1,048,576 rows."""
MAX_VALUES = 5_000_000
"""In one row. Three bytes of JSON can make an object of 64."""
MAX_NESTING = 100
MAX_UNPACKED_BYTES = 8 << 30
ALWAYS_UNPACKED_BYTES = 256 << 20
MAX_RATIO = 200

TOO_DEEP = f"is nested deeper than the limit of {MAX_NESTING} levels"
TOO_MANY_VALUES = f"has more than the limit of {MAX_VALUES:,} values"


class PastLimit(SpecgapError):
    """Nothing of what it is about is audited."""


def unpacked_limit(path: Path) -> int:
    return min(ALWAYS_UNPACKED_BYTES + MAX_RATIO * path.stat().st_size, MAX_UNPACKED_BYTES)


def too_large(path: Path) -> PastLimit:
    cause = f"unpacks to more than the limit of {unpacked_limit(path) >> 20:,} MiB for a file of its size"
    return PastLimit(f"{cause}; split it, or save it as plain .jsonl", Place(path))


def check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise PastLimit(f"has more than the limit of {MAX_ROWS:,} rows; split it", Place(path))


def check_blanks(path: Path, blanks: int) -> None:
    if blanks > MAX_BLANK_ROWS:
        raise PastLimit(f"has more than the limit of {MAX_BLANK_ROWS:,} empty rows", Place(path))


def check_values(text: str, marks: str) -> None:
    """Values are counted by the marks that set them apart, even inside strings."""
    if len(text) > MAX_VALUES and sum(map(text.count, marks)) > MAX_VALUES:
        raise PastLimit(TOO_MANY_VALUES)


def check_nesting(value: object) -> None:
    level: list[Any] = [value] if type(value) in (dict, list) else []
    for _ in range(MAX_NESTING):
        groups = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for group in groups for item in group if type(item) in (dict, list)]
        if not level:
            return
    raise PastLimit(TOO_DEEP)


def loads(text: str) -> Any:
    """`json.loads`, within the limits."""
    check_values(text, ",:[{")
    try:
        value = json.loads(text)
    except RecursionError as error:
        raise PastLimit(TOO_DEEP) from error
    check_nesting(value)
    return value
