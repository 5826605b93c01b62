"""How libtest and nextest spell a test."""

import re

from specgap.languages.protocol import Test, TestId

_DOC_TEST = re.compile(r"(?P<file>\S+\.rs) - .*\(line \d+\).*")
_ID = re.compile(r"(?:(?P<binary>[\w-]+(?:::[\w/-]+)?)(?::? +|\$))?(?P<path>\w+(?:::[^\s:]+)*)(?: - should panic)?")


def make_test(path: str, name: str, binary: str) -> Test:
    """`name` is the path within the target, and `binary` is nextest's id of the target."""
    binary = binary.replace("-", "_")
    package, _, target = binary.partition("::")
    prefixes = (f"{binary} ", "", f"{binary}::", f"{package}::", f"{target.rpartition('/')[2] or package}::")
    return Test(path, name, (*dict.fromkeys(prefix + name for prefix in prefixes), f"*{name.rpartition('::')[2]}"))


def read_id(scored: str) -> TestId:
    """A case of `rstest` or `test_case` is a module named after the function, so shorter paths are tried too."""
    if doc_test := _DOC_TEST.fullmatch(scored.strip()):
        return TestId((doc_test["file"],), scored)
    found = _ID.fullmatch(scored.strip())
    if found is None:
        return TestId(())
    segments = found["path"].split("::")
    prefix = f"{found['binary'].replace('-', '_')} " if found["binary"] else ""
    paths = ["::".join(segments[:end]) for end in range(len(segments), 0, -1)]
    keys = [prefix + path for path in paths]
    if len(segments) == 1 and not prefix:
        keys.append(f"*{segments[0]}")
    word = next((each for each in reversed(segments) if not re.match(r"case_\d|\w+_\d+_|\w*_expects", each)), None)
    return TestId(tuple(keys), found["path"], word)
