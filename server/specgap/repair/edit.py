"""One file's new text, and writing it safely."""

import codecs
import difflib
from dataclasses import dataclass
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.positions import LINE_END
from specgap.repair.staging import new_file
from specgap.trees.files import Files


@dataclass(frozen=True)
class Edit:
    """`file` is None for a text that is a field of a record."""

    file: Path | None
    old: str
    new: str

    def onto(self, text: str) -> str | None:
        """The same change to a text in which other lines were rewritten since, as other tasks' rows are."""
        if text == self.old:
            return self.new
        old, new, now = (each.split("\n") for each in (self.old, self.new, text))
        if not len(old) == len(new) == len(now):
            return None
        lines = list(zip(old, new, now, strict=True))
        if any(was not in (ours, theirs) for was, ours, theirs in lines):
            return None
        return "\n".join(theirs if ours == was else ours for was, ours, theirs in lines)

    def diff(self, name: str) -> str:
        old, new = (
            [f"{line}\n" for line in LINE_END.split(text.rstrip("\r\n"))] for text in (self.old, self.new)
        )
        return "".join(difflib.unified_diff(old, new, name, name))


def save(path: Path, old: str, new: str) -> None:
    """Replace the file's text, keeping its byte order mark, unless someone changed it since it was read."""
    files = Files()
    text = Edit(path, old, new).onto(files.text(path) or "")
    if text is None:
        raise SpecgapError(
            "changed while it was being audited; nothing was written, so run this again", Place(path)
        )
    mark = codecs.BOM_UTF8 if (files.read(path) or b"").startswith(codecs.BOM_UTF8) else b""
    write_atomically(path, mark + text.encode())


def write_atomically(path: Path, data: bytes) -> None:
    with new_file(path) as stream:
        stream.write(data)
