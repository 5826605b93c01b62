"""Which words a file has, kept by content so that a search reads only the files that can match."""

import re
from collections.abc import Callable

from specgap.languages.shelf import Shelf

_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_LEXICONS = Shelf(24 << 20)


def lexicon(content_id: str, read: Callable[[], bytes]) -> bytes:
    """Each word of a file once, between spaces. It is about a tenth of the file's size."""

    def make() -> tuple[bytes, int]:
        words = b" %b " % b" ".join(set(read().translate(_WORDS_ONLY).split()))
        return words, len(words)

    return _LEXICONS.get(content_id, make)


def entry(word: str) -> bytes:
    """What the lexicon of any file that has this word, or dotted name, must hold."""
    pieces = word.encode().translate(_WORDS_ONLY).split()
    return b" %b " % pieces[-1] if pieces else b""
