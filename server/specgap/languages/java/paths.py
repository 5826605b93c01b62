"""What a path says about a Java file: whether it is compiled, and in which source set."""

import re

from specgap.trees.tree import parent

# Maven's and Gradle's layout: a module, then `src`, a source set and a language.
_CONVENTIONAL = re.compile(r"((?:.*?/)?)src/([^/]+)/(?:java|kotlin|groovy|scala)[\d-]*(?=/|$)")
_DATA = re.compile(r"(?i)(^|/)(src/(main|it|\w*test\w*)/resources[^/]*|test-?data)/")
_TEST_SET = re.compile(r"(?:^|[-_])(?:test|it$)|Test")
_TEST_FOLDER = re.compile(r"(^|/)(tests?|javatests|tst|src[-_]test|test[-_]src)/")
_TEST_NAME = re.compile(r"(^|/)(Test[A-Z]\w*|\w+(Tests?|TestCase|[a-z]IT))\.java$")


def is_source(path: str) -> bool:
    if not path.endswith(".java"):
        return False
    data, root = _DATA.search(path), _CONVENTIONAL.match(path)
    return data is None or (root is not None and root.end() <= data.start())


def is_test(path: str) -> bool:
    if root := _CONVENTIONAL.match(path):
        return bool(_TEST_SET.search(root[2]))
    return bool(_TEST_FOLDER.search(path) or _TEST_NAME.search(path))


def is_conventional_root(folder: str) -> bool:
    return bool(_CONVENTIONAL.fullmatch(folder))


def root_of(path: str, package: str) -> str:
    """The folder at which a file's source set starts."""
    folder, tail = f"/{parent(path)}", f"/{package.replace('.', '/')}"
    if package and folder.endswith(tail):
        return folder.removesuffix(tail)[1:]
    root = _CONVENTIONAL.match(path)
    return root[0] if root else parent(path)


def in_source_set(folder: str, name: str) -> str | None:
    """The same folder in another source set of its module, if the layout is conventional."""
    root = _CONVENTIONAL.match(folder)
    return f"{root[1]}src/{name}/java{folder[root.end() :]}" if root else None


def main_folder(path: str) -> str:
    """Where the product code of a file's package is, as far as the path tells."""
    return (is_test(path) and in_source_set(parent(path), "main")) or parent(path)
