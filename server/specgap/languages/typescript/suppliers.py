"""Code that imports do not lead to, and that might still supply a name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

from specgap.languages.typescript import paths
from specgap.trees.tree import Tree, decode

MOST_FILES = 8

_WORD = re.compile(r"[\w$]+")


class Suppliers:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._holding: dict[str, list[str]] = {}
        self._fitting = cache(self._fit)

    def any_code(self, word: str, pattern: str = "", *, others: Callable[[], Iterable[str]]) -> bool:
        return bool(self.files(word, pattern, others=others))

    def files(self, word: str, pattern: str, *, others: Callable[[], Iterable[str]]) -> list[str]:
        """The first few files of product code that have the word and fit the pattern.

        `others` are searched for together with the word, since they will be asked about next.
        """
        if word not in self._holding:
            words = frozenset({word, *others()}.difference(self._holding))
            found = defaultdict(list)
            for path in filter(paths.is_product, self._tree.search(words, paths.SUFFIXES)):
                for each in words.intersection(_WORD.findall(self._text(path))):
                    found[each].append(path)
            self._holding |= {each: found[each] for each in words}
        return self._fitting(word, pattern)

    def _fit(self, word: str, pattern: str) -> list[str]:
        fitting = (path for path in self._holding[word] if re.search(pattern, self._text(path)))
        return list(islice(fitting, MOST_FILES))

    def _text(self, path: str) -> str:
        return decode(self._tree.read(path) or b"")


def assigning(name: str) -> str:
    """The pattern of code that may give some object a member of this name."""
    word = re.escape(name)
    return rf"""\.{word}\s*=(?![=>])|["'`]{word}["'`]|(?<![\w$.]){word}\??:"""


def declaring(owner: str, member: str) -> str:
    """The pattern of a file that declares the owner, and has the member's name."""
    keywords = "class|interface|type|enum|namespace|function|const|let|var"
    return rf"(?s)\A(?=.*{re.escape(member)}).*?\b(?:{keywords})\s+{re.escape(owner)}\b"


def reading(name: str) -> str:
    """The pattern of code that reads or calls a property of something other than `this`."""
    return rf"(?<!\bthis)\.{re.escape(name)}\b(?!\s*=[^=])"


def listing(*names: str) -> str:
    """The pattern of the declaration of any of these members in a class or type."""
    modifiers = r"(?:(?:public|protected|static|abstract|readonly|async|get) )*"
    return rf"(?:\n[ \t]+|[{{;] ){modifiers}(?:{'|'.join(map(re.escape, names))})\??\s*[(<:=]"


def mentioning(*names: str) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, names))})\b"


def both(first: str, second: str) -> str:
    return rf"(?s)\A(?=.*?{first}).*?{second}"
