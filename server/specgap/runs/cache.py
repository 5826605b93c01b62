"""Writing what runs leave in the user's cache, and keeping it small. Any of it may vanish."""

import contextlib
import time
import uuid
from pathlib import Path

from specgap.runs.scratch import remove

INSTALLS = ("python", "node", "own", "go-modules")
IDLE_SECONDS = 30 * 24 * 3600


def put(file: Path, data: bytes) -> None:
    """A reader sees the old file or the new one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def drop_idle_installs(runs: Path) -> None:
    """By age and not by size, since another run may be using a recent one."""
    for install in (each for tool in INSTALLS for each in runs.glob(f"{tool}/*")):
        with contextlib.suppress(OSError):
            if time.time() - install.stat().st_mtime > IDLE_SECONDS:
                # Half of one must not pass for the whole.
                remove(install.rename(install.with_suffix(".idle")))
