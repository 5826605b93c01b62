"""Reading a unified diff, as tools write it and as people edit it."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from specgap.model import Place, SpecgapError

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
AFTER_HUNK = ("@@ ", "diff ", "Index: ")
HEADERS = ("diff --git ", "new file mode ", "deleted file mode ", "--- a/", "+++ b/")
MAIL_SIGNATURE = "-- "

Locator = Callable[[int], Place]
"""Where a line of the patch is stored."""


@dataclass(frozen=True)
class FileDiff:
    """`old` is None for a new file and `new` for a deleted one."""

    old: str | None
    new: str | None
    hunks: list[Hunk]
    line: int
    keeps_old: bool


def parse_diff(text: str, where: Locator) -> list[FileDiff]:
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = [line.rstrip() if line.startswith(HEADERS) else line for line in lines]
    _recount(lines, where)
    try:
        patch = PatchSet(f"{line}\n" for line in lines)
    except UnidiffParseError as error:
        raise SpecgapError(f"not a valid patch: {str(error).strip()}", where(1)) from error
    if text.strip() and not patch:
        raise SpecgapError("not a patch: it has no `diff --git` or `---` and `+++` lines", where(1))
    return [_file_diff(file, where) for file in patch if not (file.is_symlink or file.is_submodule)]


def _file_diff(file: PatchedFile, where: Locator) -> FileDiff:
    line = file.diff_line_no or 1
    old, new = _unquote(file.source_file), _unquote(file.target_file)
    named = [path for path in (old, new) if path]
    has_prefixes = all(re.match(r"[abciow12]/", path) for path in named)
    if has_prefixes or (old and new and old != new and old.partition("/")[2] == new.partition("/")[2] != ""):
        old, new = (path and path.partition("/")[2] for path in (old, new))
    old, new = (path and path.removeprefix("./") for path in (old, new))
    for path in (old, new):
        if path is not None and not {"", ".", ".."}.isdisjoint(path.split("/")):
            raise SpecgapError(f"the path `{path}` is not inside the repository", where(line))
    is_copy = any(info.startswith("copy from ") for info in file.patch_info or ())
    return FileDiff(old, new, list(file), line, is_copy)


def _unquote(path: str) -> str | None:
    path = path.rstrip()
    if path.startswith('"'):
        path = codecs.escape_decode(path.strip('"').encode())[0].decode(errors="surrogateescape")
    return None if path == "/dev/null" else path


def _recount(lines: list[str], where: Locator) -> None:
    """Correct the counts in hunk headers, which nobody updates when they edit a patch."""
    at = 0
    while at < len(lines):
        header = HUNK_HEADER.match(lines[at])
        at += 1
        if not header:
            continue
        end = _declared_end(lines, at, int(header[2] or 1), int(header[4] or 1))
        if end is None:
            end = _apparent_end(lines, at, where)
            marks = [line[:1] or " " for line in lines[at:end]]
            old, new = (marks.count(" ") + marks.count(mark) for mark in "-+")
            lines[at - 1] = f"@@ -{header[1]},{old} +{header[3]},{new} @@" if marks else ""
        at = end


def _declared_end(lines: list[str], at: int, old: int, new: int) -> int | None:
    """Where the hunk ends, if its header is right."""
    while old > 0 or new > 0:
        if at == len(lines) or (mark := lines[at][:1] or " ") not in " +-\\":
            return None
        old -= mark in " -"
        new -= mark in " +"
        at += 1
    following = next(
        (n for n in range(at, len(lines)) if lines[n].strip() and lines[n][0] != "\\"), len(lines)
    )
    is_over = _ends_hunk(lines, following) or lines[following][0] not in " +-"
    return at if old == new == 0 and is_over else None


def _apparent_end(lines: list[str], start: int, where: Locator) -> int:
    end = start
    while not _ends_hunk(lines, end):
        if lines[end][:1] not in " +-\\":
            raise SpecgapError("a line in a hunk must start with `+`, `-` or a space", where(end + 1))
        end += 1
    while end > start and not lines[end - 1].strip():
        end -= 1
    return end


def _ends_hunk(lines: list[str], at: int) -> bool:
    if at == len(lines) or lines[at].startswith(AFTER_HUNK):
        return True
    following = lines[at + 1] if at + 1 < len(lines) else ""
    is_file_header = lines[at].startswith("--- ") and following.startswith("+++ ")
    return is_file_header or (lines[at] == MAIL_SIGNATURE and following[:1].isdigit())
