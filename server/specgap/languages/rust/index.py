"""Which of a crate's files may declare a name or implement a type, told without parsing them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from specgap.languages.rust import standard
from specgap.languages.rust.paths import beside, is_source
from specgap.languages.syntax import FactCache
from specgap.trees.tree import Tree, decode, join, parent

_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_WORD = re.compile(r"\w+")
_DECLARED = re.compile(
    r"\b(?:fn|const|static|struct|enum|union|trait|type|mod)\s+(?=(?:mut\s+|ref\s+|r#)?(\w+))"
)
_MACRO = re.compile(r"macro_rules\s*!\s*(?:r#)?(\w+)")
_FIELD = re.compile(r"\b(\w++)\s*:(?!:)")
_IMPL = re.compile(r"\bimpl\b[^{]{0,600}")
_CALL = re.compile(r"(?m)(?:^|[;{}\]])[ \t]*+(?:\w++::)*+(\w++)!\s*[(\[{]")
_PATH = re.compile(r'(?:\bpath\s*=|\binclude!\s*\()\s*"([^"]+\.rs)"')
_OTHER_TARGETS = ("target", "tests", "examples", "benches")


class Hints(NamedTuple):
    """A file that calls a macro of its own may declare or implement any of its words."""

    words: frozenset[str]
    declared: frozenset[str]
    implemented: frozenset[str]
    fields: frozenset[str]
    macros: frozenset[str]
    paths: tuple[str, ...]


def _read_hints(data: bytes) -> Hints:
    text = _COMMENT.sub("", decode(data))
    words = frozenset(_WORD.findall(text))
    has_calls = not standard.MACROS.issuperset(_CALL.findall(text))
    return Hints(
        words,
        words if has_calls else frozenset(_DECLARED.findall(text)),
        words if has_calls else frozenset(_WORD.findall(" ".join(_IMPL.findall(text)))),
        frozenset(_FIELD.findall(text)),
        frozenset(_MACRO.findall(text)),
        tuple(_PATH.findall(text)),
    )


HINTS = FactCache(_read_hints)


class Index:
    """The files below a crate root's folder, and those that they name by path."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.declaring: dict[str, list[str]] = defaultdict(list)
        self.implementing: dict[str, list[str]] = defaultdict(list)
        self.with_field: dict[str, list[str]] = defaultdict(list)
        self.with_macro: dict[str, list[str]] = defaultdict(list)
        self.named_by_path: set[str] = set()
        paths = sorted(sources(tree, folder))
        seen = set(paths)
        for path in paths:
            if (hints := HINTS.get(tree, path)) is None:
                continue
            for table, names in (
                (self.declaring, hints.declared),
                (self.implementing, hints.implemented),
                (self.with_field, hints.fields),
                (self.with_macro, hints.macros),
            ):
                for name in names:
                    table[name].append(path)
            self.named_by_path.update(written.rpartition("/")[2] for written in hints.paths)
            more = {beside(parent(path), written) for written in hints.paths} - seen
            seen |= more
            paths += sorted(more)


def sources(tree: Tree, top: str) -> Iterator[str]:
    """The source files below a folder, without those of other packages."""
    pending = [top]
    while pending:
        folder = pending.pop()
        files, folders = tree.listing(folder)
        is_package = "Cargo.toml" in files
        if folder == top or not is_package:
            yield from filter(is_source, (join(folder, name) for name in files))
            pending += [join(folder, name) for name in folders if not (is_package and name in _OTHER_TARGETS)]
