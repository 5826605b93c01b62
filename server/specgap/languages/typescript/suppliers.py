"""Code that imports do not lead to, and that might still supply a name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from specgap.languages.typescript import paths
from specgap.trees.tree import Tree, decode

_WORD = re.compile(r"[\w$]+")


class Suppliers:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._holding: dict[str, list[str]] = {}

    def holding(self, name: str, others: Callable[[], Iterable[str]]) -> list[str]:
        """The source files that have a word. `others` are searched for with it, since they come next."""
        if name not in self._holding:
            words = frozenset({name, *others()}.difference(self._holding))
            found = defaultdict(list)
            for path in filter(paths.is_source, self._tree.search(words, paths.SUFFIXES)):
                for word in words.intersection(_WORD.findall(self.text(path))):
                    found[word].append(path)
            self._holding |= {word: found[word] for word in words}
        return self._holding[name]

    def text(self, path: str) -> str:
        return decode(self._tree.read(path) or b"")


def assigns(text: str, name: str) -> bool:
    """Whether code may give some object a member of this name, as far as its text shows."""
    word = re.escape(name)
    return re.search(rf"""\.{word}\s*=(?![=>])|["'`]{word}["'`]|(?<![\w$.]){word}\??:""", text) is not None


def declares(text: str, name: str) -> bool:
    return (
        re.search(
            rf"\b(?:class|interface|type|enum|namespace|function|const|let|var)\s+{re.escape(name)}\b", text
        )
        is not None
    )
