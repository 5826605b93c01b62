"""Bytes that a long run needs again, kept out of its memory."""

import contextlib
import threading
import weakref
from typing import IO

HELD_BYTES = 1 << 20
SIZE_BITS = 40

Kept = bytes | int
"""The bytes themselves, or their offset and size in one number."""


class Spill:
    """The first few stay in memory, and so do those for which the disk has no room.

    The others go to a temporary file with no name, of which not even a kill leaves anything.
    """

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, data: bytes) -> Kept:
        offset = self._size - HELD_BYTES
        self._size += len(data)
        if offset >= 0:
            with self._lock, contextlib.suppress(OSError):
                if self._at(offset).write(data) == len(data):
                    return offset << SIZE_BITS | len(data)
        return data

    def read(self, kept: Kept) -> bytes:
        if isinstance(kept, bytes):
            return kept
        offset, size = divmod(kept, 1 << SIZE_BITS)
        with self._lock:
            return self._at(offset).read(size)

    def _at(self, offset: int) -> IO[bytes]:
        if self._file is None:
            from tempfile import TemporaryFile

            self._file = TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(offset)
        return self._file
