"""The keys by which runners' spellings of a test are matched to it."""

import re

from specgap.languages.protocol import Test, TestId
from specgap.trees.limits import MAX_DEPTH
from specgap.trees.tree import parent

_ID = re.compile(r"(?:^|::|[./: ])((?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*)(?:/(.*))?$", re.DOTALL)
# Stands for the import path of a repository that has no go.mod to give it.
_ANY_ROOT = "*"


def make_test(path: str, name: str, import_path: str | None) -> Test:
    folder = parent(path)
    packages = (import_path or f"{_ANY_ROOT}/{folder}", folder or ".")
    return Test(path, name, (name, *packages, *(f"{package}.{name}" for package in packages)))


def read_id(scored: str) -> TestId:
    scored = scored.strip()
    test = _ID.search(scored)
    if test and not test.start():
        return TestId((test[1],), test[2] or "", test[1])
    package = (scored[: test.start()] if test else scored).removeprefix("./").rstrip("/") or "."
    segments = package.split("/")
    tails = ("/".join(segments[start:]) for start in range(1, len(segments) + 1)[:MAX_DEPTH])
    packages = (package, *(f"{_ANY_ROOT}/{tail}" for tail in tails if "." in segments[0]))
    if test is None:
        return TestId(packages)
    return TestId(tuple(f"{package}.{test[1]}" for package in packages), test[2] or "", test[1])
