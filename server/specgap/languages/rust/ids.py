"""How libtest and nextest spell a test."""

import re
from collections.abc import Iterable

from specgap.languages.protocol import Test, TestId
from specgap.trees.tree import join

_DOC_TEST = re.compile(
    r"(?:\S+ )?(?P<file>\S+\.rs) - (?:.*?(?<!\S)[^\w\s]*+(?P<item>\w++)\S*+ )?\(line \d+\).*"
)
_ID = re.compile(
    r"(?:(?P<binary>[\w-]+(?:::[\w/-]+)?)(?::? +|\$))?(?P<path>\w+(?:::[^\s:]+){0,100})(?: - should panic)?"
)


def make_test(path: str, name: str, binary: str) -> Test:
    """`name` is the path within the target, and `binary` is nextest's id of the target."""
    binary = binary.replace("-", "_")
    package, _, target = binary.partition("::")
    prefixes = (f"{binary} ", "", f"{binary}::", f"{package}::", f"{target.rpartition('/')[2] or package}::")
    return Test(
        path, name, (*dict.fromkeys(prefix + name for prefix in prefixes), f"*{name.rpartition('::')[2]}")
    )


def doc_tests(folder: str, files: Iterable[str]) -> Test:
    """Stands for a package's doc-tests, which go by their file. No gap in a test blocks them."""
    keys = (key for path in files for key in (path, path.removeprefix(f"{folder}/")))
    return Test(join(folder, "Cargo.toml"), "doc-tests", tuple(dict.fromkeys(keys)), declared=False)


def read_id(scored: str) -> TestId:
    """A case of `rstest` or `test_case` is in a module named after its test, so shorter paths count."""
    if doc_test := _DOC_TEST.fullmatch(scored.strip()):
        return TestId((doc_test["file"],), scored, doc_test["item"] or "pub")
    found = _ID.fullmatch(scored.strip())
    if found is None:
        return TestId(())
    segments = found["path"].split("::")
    prefix = f"{found['binary'].replace('-', '_')} " if found["binary"] else ""
    paths = ["::".join(segments[:end]) for end in range(len(segments), 0, -1)]
    keys = [prefix + path for path in paths]
    if len(segments) == 1 and not prefix:
        keys.append(f"*{segments[0]}")
    keys.append(prefix)  # The root of a target, in which a macro may generate tests.
    word = next(
        (each for each in reversed(segments) if not re.match(r"case_\d|\w+_\d++_|\w*_expects", each)), None
    )
    return TestId(tuple(keys), found["path"], word)
