"""What a file's path says about it."""

import re
from functools import lru_cache

TEST_NAME = re.compile(
    r"(?:^|/)(?:(?:unit)?tests?_[^/]*|[^/]*_test|tests|conftest|tests?/(?:.*/)?[^/]*_tests)\.py$"
)
DATA_FOLDER = re.compile(r"(?:^|/)(?:\w*test_?data|(?:tests?|testing)/(?:.*/)?(?:data|roots|samples))/")
PATHS_KEPT = 8192
NOT_WRITTEN = frozenset({"site-packages", "node_modules", "venv", "__pycache__", "LC_MESSAGES"})


@lru_cache(maxsize=PATHS_KEPT)
def is_source(path: str) -> bool:
    return path.endswith(".py") and not DATA_FOLDER.search(path)


@lru_cache(maxsize=PATHS_KEPT)
def is_test(path: str) -> bool:
    return TEST_NAME.search(path) is not None


def is_conftest(path: str) -> bool:
    return path.rpartition("/")[2] == "conftest.py"


def holds_tests(path: str) -> bool:
    return is_source(path) and is_test(path) and not is_conftest(path)


def is_project_folder(name: str) -> bool:
    return not name.startswith(".") and name not in NOT_WRITTEN


@lru_cache(maxsize=PATHS_KEPT)
def module_of(path: str) -> str:
    return re.sub(r"(?:(?:^|/)__init__)?\.pyi?$", "", path) or "."
