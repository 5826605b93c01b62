"""A row's list of test ids, however it is stored.

It is a list, an object with a key for each test, or either as JSON in a string. A string may also hold a
list as Python or NumPy prints it; the second has no commas.
"""

import ast
import re
from collections.abc import Set
from contextlib import suppress
from typing import Any

from specgap.tasks.rows.json_text import holding, with_items
from specgap.tasks.rows.limits import PastLimit, check_values, loads

STRING = r"""'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'|"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+\""""
PRINTED_LIST = re.compile(rf"\s*+\[\s*+(?:(?:{STRING})[\s,]*+)*+]\s*+")


def read_ids(stored: Any) -> list[str] | None:
    """None if it is no list of ids, or is past a limit."""
    with suppress(PastLimit):
        return ids_within_limits(stored)
    return None


def ids_within_limits(stored: Any) -> list[str] | None:
    if isinstance(stored, str) and stored.strip():
        try:
            stored = loads(stored)
        except ValueError:
            return _printed(stored)
    elif stored is None or isinstance(stored, str):
        return []
    if isinstance(stored, dict):
        # As a column, such objects have every row's keys, with null for the tests of the others.
        return [test for test, result in stored.items() if result is not None]
    is_list = isinstance(stored, list) and all(isinstance(test, str) for test in stored)
    return stored if is_list else None


def without_ids(stored: Any, ids: Set[str]) -> Any:
    """A list that `read_ids` understands, stored as it was."""
    if isinstance(stored, dict):
        return {test: result for test, result in stored.items() if test not in ids}
    if isinstance(stored, list):
        return [test for test in stored if test not in ids]
    try:
        return holding(stored, without_ids(loads(stored), ids))
    except ValueError:
        items = list(re.finditer(STRING, stored))
        kept = [None if _string(item[0]) in ids else item[0] for item in items]
        return with_items(stored, [item.span() for item in items], kept)


def _printed(text: str) -> list[str] | None:
    check_values(text, "'\"")
    try:
        return list(map(_string, re.findall(STRING, text))) if PRINTED_LIST.fullmatch(text) else None
    except (ValueError, SyntaxError):
        return None


def _string(literal: str) -> str:
    return str(ast.literal_eval(literal)) if "\\" in literal else literal[1:-1]
