"""The keys by which runners' spellings of a test are matched to it."""

import re

from specgap.languages.protocol import TestId
from specgap.trees.limits import MAX_DEPTH

NODE_ID = re.compile(
    r"(?P<path>[^\s:\[]+\.py|[^:\[]+\.py(?=::))(?:::(?P<names>[\w:().]+))?(?P<variant>[\[ ].*)?", re.DOTALL
)
UNITTEST_ID = re.compile(r"(?P<test>\w+) \((?P<holder>\w+(?:\.\w+)+)\)(?P<variant>.*)", re.DOTALL)
DOTTED_ID = re.compile(r"(?P<dotted>[\w-]+(?:(?:\.|::)[\w-]+)*)(?P<variant>\[.*)?", re.DOTALL)
EXPANDED = re.compile(r"(test\w*?)(_\d++(?:_\w*)?)")


def keys_of(path: str, names: tuple[str, ...], summary: str = "") -> tuple[str, ...]:
    """Runners disagree on the folder from which they count, so every tail of the module's path is a key."""
    modules = _tails(path)
    keys = [".".join((module, *names[:length])) for module in modules for length in range(len(names) + 1)]
    keys += [".".join(names[start:]) for start in range(len(names))]
    exact = ["::".join((path, *names[:length])) for length in range(len(names) + 1)]
    return (*exact, *keys, *([f'"{summary}"'] if summary else []))


def unseen_keys(path: str) -> tuple[str, ...]:
    """The keys of the stand-in for a file's tests that its source does not show."""
    return tuple(f"{module}.*" for module in _tails(path))


def read_id(scored: str) -> TestId:
    summary = f'"{scored.strip()}"'
    if match := NODE_ID.fullmatch(scored):
        names = [name for name in (match["names"] or "").split("::") if name not in ("", "()")]
        module = _tails(match["path"])[0]
        exact = "::".join((match["path"], *names))
        return _reading([exact, ".".join((module, *names)), f"{module}.*"], names, match["variant"])
    if match := UNITTEST_ID.fullmatch(scored):
        names = [*match["holder"].removesuffix(f".{match['test']}").split("."), match["test"]]
        return _reading([".".join(names), ".".join((*names[:-2], "*"))], names, match["variant"])
    if match := DOTTED_ID.fullmatch(scored):
        names = match["dotted"].replace("::", ".").split(".")
        unseen = [".".join((*names[:-cut], "*")) for cut in (1, 2) if len(names) > cut]
        return _reading([".".join(names), summary, *unseen], names, match["variant"])
    return TestId((summary,))


def _reading(keys: list[str], names: list[str], variant: str | None) -> TestId:
    """`parameterized` and `ddt` number the copies that they make of a test."""
    word = names[-1] if names and names[-1].isidentifier() else None
    if word and (expanded := EXPANDED.fullmatch(word)):
        named = [key for key in keys if key.endswith(word)]
        originals = [key.removesuffix(expanded[2]) for key in named]
        return TestId(tuple(dict.fromkeys((*named, *originals, *keys))), expanded[2] + (variant or ""), word)
    return TestId(tuple(keys), variant or "", word)


def _tails(path: str) -> list[str]:
    parts = path.removeprefix("./").removesuffix(".py").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))[:MAX_DEPTH]]
