"""Which words a file has, kept by content so that a search reads only the files that can match."""

import re
from collections.abc import Callable, Iterable

from specgap.shelf import Shelf

ANSWERS_KEPT = 64

_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_LEXICONS = Shelf(24 << 20)


def lexicon(content_id: str, read: Callable[[], bytes]) -> bytes:
    """Each word of a file once, between spaces. It is about a tenth of the file's size."""

    def make() -> tuple[bytes, int]:
        words = b" %b " % b" ".join(set(spaced(read()).split()))
        return words, len(words)

    return _LEXICONS.get(content_id, make)


class Lexicons:
    """Those of some files, by path. One that could not be read has none, and may hold any word."""

    def __init__(self, files: list[tuple[str, bytes]]) -> None:
        self._files = files
        self._answers: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self._files)

    @classmethod
    def merged(cls, parts: Iterable["Lexicons"]) -> "Lexicons":
        return cls([file for part in parts for file in part._files])

    def holding(self, word: str) -> list[str]:
        if (found := self._answers.get(word)) is None:
            if len(self._answers) > ANSWERS_KEPT:
                self._answers.clear()
            wanted = entry(word)
            found = [path for path, words in self._files if wanted in words or not words]
            self._answers[word] = found
        return found


def spaced(data: bytes) -> bytes:
    """The words at their offsets, with spaces between and after them."""
    return data.translate(_WORDS_ONLY) + b" "


def entry(word: str) -> bytes:
    """What the lexicon of any file that has this word, or dotted name, must hold."""
    pieces = spaced(word.encode()).split()
    return b" %b " % pieces[-1] if pieces else b""
