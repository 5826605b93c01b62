"""Which words a file has, kept by content so that a search reads only the files that can match."""

import re
from collections.abc import Callable

from specgap.shelf import Shelf

_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_LEXICONS = Shelf(24 << 20)


def lexicon(content_id: str, read: Callable[[], bytes]) -> bytes:
    """Each word of a file once, between spaces. It is about a tenth of the file's size."""

    def make() -> tuple[bytes, int]:
        words = b" %b " % b" ".join(set(spaced(read()).split()))
        return words, len(words)

    return _LEXICONS.get(content_id, make)


def spaced(data: bytes) -> bytes:
    """The words at their offsets, with spaces between and after them."""
    return data.translate(_WORDS_ONLY) + b" "


def entry(word: str) -> bytes:
    """What the lexicon of any file that has this word, or dotted name, must hold."""
    pieces = spaced(word.encode()).split()
    return b" %b " % pieces[-1] if pieces else b""
