"""A folder of the cache: bounded, shared by any number of processes, and never trusted."""

import contextlib
import hashlib
import os
from pathlib import Path

MOST_BYTES = 256 << 20
SHARES = 16
"""A run clears one share of the folder, and writes no more than that before it looks again."""
BLOCK_BYTES = 4096
SEAL_BYTES = 16


class Room:
    """A folder's room. It is made before it is taken, so the limit holds wherever a run is killed."""

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self.folder = folder
        self._most = most_bytes
        self._share = most_bytes // SHARES
        self._left = 0

    def fits(self, size: int) -> bool:
        return _taken(size) <= self._share

    def take(self, size: int) -> None:
        if _taken(size) > self._left:
            self._left = self._share
            with contextlib.suppress(OSError):  # The write that follows meets the same fault.
                self.folder.mkdir(parents=True, exist_ok=True)
            prune(self.folder, self._most - self._share)
        self._left -= _taken(size)


class Entries:
    """Bytes by a name of up to 64 characters. Any may vanish or be damaged, and nothing here raises."""

    def __init__(self, folder: Path, most_bytes: int | None = None) -> None:
        self._folder = folder
        self._most = most_bytes or MOST_BYTES
        self._room = Room(folder, self._most)

    def read(self, name: str) -> bytes | None:
        """Exactly what was written under this name, or nothing."""
        with contextlib.suppress(OSError), (self._folder / name).open("rb") as stream:
            if os.fstat(stream.fileno()).st_size <= self._most:
                seal, data = stream.read(SEAL_BYTES), stream.read()
                return data if seal == _seal(name, data) else None
        return None

    def write(self, name: str, data: bytes) -> None:
        scratch = self._folder / f"{name}.{os.urandom(4).hex()}"
        try:
            if self._room.fits(size := SEAL_BYTES + len(data)):
                self._room.take(size)
                scratch.write_bytes(_seal(name, data) + data)
                scratch.replace(self._folder / name)
        except OSError:
            with contextlib.suppress(OSError):
                scratch.unlink()


def _seal(name: str, data: bytes) -> bytes:
    """With its name in it, no entry passes for another's."""
    return hashlib.blake2b(data, digest_size=SEAL_BYTES, key=name.encode()).digest()


def _taken(size: int) -> int:
    return (size // BLOCK_BYTES + 1) * BLOCK_BYTES


def prune(folder: Path, room: int) -> None:
    """Drop the oldest files below a folder, scratch files among them. Another run may be doing so too."""
    files = []
    for file in (Path(inner, name) for inner, _, names in os.walk(folder) for name in names):
        with contextlib.suppress(OSError):
            status = file.lstat()
            files.append((status.st_mtime_ns, _taken(status.st_size), file))
    for _, size, file in sorted(files, reverse=True):
        room -= size
        if room < 0:
            with contextlib.suppress(OSError):
                file.unlink()
                for above in file.relative_to(folder).parents[:-1]:
                    (folder / above).rmdir()
