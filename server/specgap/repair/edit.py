"""One file's new text, and writing it safely."""

import codecs
import difflib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.positions import LINE_END
from specgap.trees.files import Files


@dataclass(frozen=True)
class Edit:
    """`file` is None for a text that is a field of a record."""

    file: Path | None
    old: str
    new: str

    def diff(self, name: str) -> str:
        old, new = (
            [f"{line}\n" for line in LINE_END.split(text.rstrip("\r\n"))] for text in (self.old, self.new)
        )
        return "".join(difflib.unified_diff(old, new, name, name))


def save(path: Path, old: str, new: str) -> None:
    """Replace the file's text, keeping its byte order mark, unless someone changed it since it was read."""
    files = Files()
    if (files.text(path) or "") != old:
        raise SpecgapError(
            "changed while it was being audited; nothing was written, so run this again", Place(path)
        )
    mark = codecs.BOM_UTF8 if (files.read(path) or b"").startswith(codecs.BOM_UTF8) else b""
    write_atomically(path, mark + new.encode())


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one. A link and the file's permissions are kept."""
    target = path.resolve()
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise SpecgapError(f"cannot be written: {error.strerror}", Place(path)) from error
    finally:
        if scratch.is_file():
            scratch.unlink()
