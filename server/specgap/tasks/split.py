"""Telling the tests from the solution in one change."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from specgap.languages import language_of
from specgap.trees.overlay import Change

# Below the top, `test` and `testing` are often product code: django/test, numpy/testing.
TEST_PLACE = re.compile(
    r"(^|/)(tests|testdata|__tests__|__snapshots__|src/test)/|^(test|testing)/|\.(test|spec)\.[cm]?[jt]sx?$"
)


def split_change(change: Change, test_files: Sequence[str]) -> tuple[Change, Change | None]:
    """The tests, and the solution if anything else changed."""
    tests = {path: tree for path, tree in change.items() if _is_test_side(path, test_files)}
    solution = {path: tree for path, tree in change.items() if path not in tests}
    return tests, solution or None


def _is_test_side(path: str, test_files: Sequence[str]) -> bool:
    for pattern in reversed(test_files):
        glob = pattern.removeprefix("!").rstrip("/")
        if fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*"):
            return not pattern.startswith("!")
    language = language_of(path)
    return bool(TEST_PLACE.search(path) or (language and language.is_test(path)))
