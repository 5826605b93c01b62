"""What a Rust file's path says about it."""

import re
from posixpath import normpath

from specgap.trees.tree import join

# Inputs of tests, such as the programs that `trybuild` expects not to compile, and build output.
_DATA = re.compile(r"(^|/)(testdata|tests/(.*/)?(ui|compile[-_]fail|fixtures))/|^(target|vendor)/")
_TEST = re.compile(r"(^|/)tests/|(^|[/_])tests\.rs$|_test\.rs$")


def is_source(path: str) -> bool:
    return path.endswith(".rs") and not _DATA.search(path)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def module_of(path: str) -> str:
    """A file that stands for its folder goes by the folder's path."""
    return re.sub(r"(^|/)(mod|lib|main)\.rs$|\.rs$", "", path) or "."


def beside(folder: str, relative: str) -> str:
    """Where a path that is written in a manifest or an attribute leads."""
    path = normpath(join(folder, relative))
    return "" if path == "." else path


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
