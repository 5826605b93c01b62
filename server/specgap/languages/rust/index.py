"""Which of a crate's files may declare a name or implement a type, told without parsing them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from specgap.languages.rust import standard
from specgap.languages.rust.paths import beside, is_source
from specgap.languages.shelf import FactCache
from specgap.trees.tree import Tree, decode, join, parent

_COMMENT = re.compile(r"\n[ \t]*//.*")
_WORD = re.compile(r"\w+")
_DECLARED = re.compile(
    r"\b(?:fn|const|static|struct|enum|union|trait|type|mod)\s+(?=(?:mut\s+|ref\s+|r#)?(\w+))"
)
_MACRO = re.compile(r"macro_rules\s*!\s*(?:r#)?(\w+)")
_FIELD = re.compile(r"\b(\w++)\s*:(?!:)")
_IMPL = re.compile(r"\bimpl\b[^{]{0,600}")
_CALL = re.compile(r"[\n;{}\]][ \t]*+(?:\w++::)*+(\w++)!\s*[(\[{]")
_PATH = re.compile(r'(?:\bpath\s*=|\binclude!\s*\()\s*"([^"]+\.rs)"')
_OTHER_TARGETS = ("target", "tests", "examples", "benches")


class Hints:
    """A file that calls a macro of its own may declare or implement any of its words."""

    def __init__(self, data: bytes) -> None:
        self.text = _COMMENT.sub("\n", f"\n{decode(data)}")
        self.paths: list[str] = _PATH.findall(self.text) if '.rs"' in self.text else []

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.text))

    @cached_property
    def declared(self) -> frozenset[str]:
        return self.words if self._has_calls else frozenset(_DECLARED.findall(self.text))

    @cached_property
    def implemented(self) -> frozenset[str]:
        return self.words if self._has_calls else frozenset(_WORD.findall(" ".join(_IMPL.findall(self.text))))

    @cached_property
    def fields(self) -> frozenset[str]:
        return frozenset(_FIELD.findall(self.text) if "struct" in self.text or "union" in self.text else ())

    @cached_property
    def _has_calls(self) -> bool:
        return not standard.MACROS.issuperset(_CALL.findall(self.text))


HINTS = FactCache(Hints)


class Index:
    """The files below a crate root's folder, and those that they name by path."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self._files: dict[str, Hints] = {}
        paths = sorted(sources(tree, folder))
        for path in paths:
            if path not in self._files and (hints := HINTS.get(tree, path)):
                self._files[path] = hints
                paths += [beside(parent(path), written) for written in hints.paths]
        self.named_by_path = {
            path.rpartition("/")[2] for hints in self._files.values() for path in hints.paths
        }

    @cached_property
    def declaring(self) -> dict[str, list[str]]:
        return self._by(lambda hints: hints.declared)

    @cached_property
    def implementing(self) -> dict[str, list[str]]:
        return self._by(lambda hints: hints.implemented)

    @cached_property
    def with_field(self) -> dict[str, list[str]]:
        return self._by(lambda hints: hints.fields)

    @cached_property
    def with_macro(self) -> dict[str, list[str]]:
        return self._by(lambda hints: set(_MACRO.findall(hints.text)))

    def _by(self, names: Callable[[Hints], Iterable[str]]) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, hints in self._files.items():
            for name in names(hints):
                paths[name].append(path)
        return paths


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
