"""What a file's path says about it."""

import posixpath
import re

TYPED_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
PLAIN_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs")
SUFFIXES = (*TYPED_SUFFIXES, *PLAIN_SUFFIXES)
INSTALLED = frozenset({"node_modules", "bower_components", ".git", ".yarn"})

_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_TEST_FOLDER = r"(?:tests?|specs?|e2e|cypress|__tests__|__mocks__|[\w.]+[-_]tests?|(?:tests?|spec)[-_][\w-]+)"
_NOT_SOURCE = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, sorted(INSTALLED)))}|dist|testdata|__snapshots__)/"
    r"|[.-](?:min|bundle|umd)\.[cm]?js$"
)
_DATA = re.compile(
    r"(?:^|/)(?:_?static|vendor|_*(?:test)?fixtures?_*)/.*\.[cm]?jsx?$"
    rf"|(?:^|/){_TEST_FOLDER}/(?:.*/)?(?:baselines|snapshots|_?expected)/"
)
_TEST_NAME = re.compile(
    r"(?:\.(?:tests?|spec|test-d|spec-d|cy|e2e|bench)|[-_](?:test|spec)|(?:^|/)test)\.[cm]?[jt]sx?$"
    rf"|(?:^|/){_TEST_FOLDER}/(?:.*/)?[^/]*[a-z\d](?:Tests?|Spec)\.[cm]?[jt]sx?$"
)
_TEST_PLACE = re.compile(rf"(?:^|/){_TEST_FOLDER}/")


def is_source(path: str) -> bool:
    if not path.endswith(SUFFIXES) or _NOT_SOURCE.search(path):
        return False
    return ".test." in path or ".spec." in path or not _DATA.search(path)


def is_test(path: str) -> bool:
    return _TEST_NAME.search(path) is not None


def is_test_side(path: str) -> bool:
    return is_test(path) or _TEST_PLACE.search(path) is not None


def is_product(path: str) -> bool:
    return is_source(path) and not is_test_side(path)


def is_typed(path: str) -> bool:
    return path.endswith(TYPED_SUFFIXES)


def stem(path: str) -> str:
    return _SUFFIX.sub("", path)


def module_of(path: str) -> str:
    """A folder's index file is the folder's module, since an import cannot tell `a.ts` from `a/index.ts`."""
    return stem(path).removesuffix("/index")


def beside(folder: str, relative: str) -> str:
    """The path that `relative` leads to from a folder. It starts with `..` if it leaves the tree."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path
