"""Which words a file has, kept by content so that a search reads only the files that can match."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable

BYTES_KEPT = 24 << 20

_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))
_lexicons: OrderedDict[str, bytes] = OrderedDict()
_size = 0
_lock = threading.Lock()


def lexicon(content_id: str, read: Callable[[], bytes]) -> bytes:
    """Each word of a file once, between spaces. It is about a tenth of the file's size."""
    global _size
    with _lock:
        if content_id not in _lexicons:
            _lexicons[content_id] = b" %b " % b" ".join(set(read().translate(_WORDS_ONLY).split()))
            _size += len(_lexicons[content_id])
        _lexicons.move_to_end(content_id)
        while _size > BYTES_KEPT and len(_lexicons) > 1:
            _size -= len(_lexicons.popitem(last=False)[1])
        return _lexicons[content_id]


def entry(word: str) -> bytes:
    """What the lexicon of any file that has this word, or dotted name, must hold."""
    pieces = word.encode().translate(_WORDS_ONLY).split()
    return b" %b " % pieces[-1] if pieces else b""
