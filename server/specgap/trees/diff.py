"""Reading a unified diff, as tools write it and as people edit it."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from specgap.model import Place, SpecgapError
from specgap.trees.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_DEEP, too_large

MAX_LINES = 1_000_000
MAX_HUNKS = 50_000
MAX_FILES = 20_000
MAX_HEADER = 4096

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
AFTER_HUNK = ("@@ ", "diff ", "Index: ")
HEADERS = ("diff --git ", "new file mode ", "deleted file mode ", "--- a/", "+++ b/")
FILE_HEADERS = ("diff --git ", "--- ", "+++ ", "Binary file")
MEANINGFUL = (*FILE_HEADERS, "new ", "old ", "deleted ", "index ", "copy from ", "GIT binary patch")
BINARY = re.compile(r"Binary files? [^\t]+(?:\t[^\t]+){0,2} (?:differ|has changed)")
MAIL_SIGNATURE = "-- "

Locator = Callable[[int], Place]
"""Where a line of the patch is stored."""


class Hunk(NamedTuple):
    """`start` is its line in the old file, and `line` that of its header. The `body` keeps its marks."""

    start: int
    line: int
    body: list[str]


@dataclass(frozen=True)
class FileDiff:
    """`old` is None for a new file and `new` for a deleted one."""

    old: str | None
    new: str | None
    hunks: list[Hunk]
    line: int
    keeps_old: bool


def parse_diff(text: str, where: Locator) -> list[FileDiff]:
    if len(text) > MAX_FILE_BYTES:
        raise SpecgapError(f"the patch is {too_large(MAX_FILE_BYTES)}", where(1))
    if text.count("\n") > MAX_LINES:
        raise SpecgapError(f"the patch has more than the limit of {MAX_LINES:,} lines", where(1))
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    hunks: list[Hunk] = []
    outline = list(_outline(lines, hunks, where))
    try:
        patch = PatchSet(f"{line}\n" for _, line in outline)
    except UnidiffParseError as error:
        raise SpecgapError(f"not a valid patch: {str(error).strip()}", where(1)) from error
    if text.strip() and not patch:
        raise SpecgapError("not a patch: it has no `diff --git` or `---` and `+++` lines", where(1))
    left, diffs = iter(hunks), []
    for file in patch:
        own = list(islice(left, len(file)))
        if not (file.is_symlink or file.is_submodule):
            diffs.append(_file_diff(file, own, outline[(file.diff_line_no or 1) - 1][0], where))
    return diffs


def _outline(lines: list[str], hunks: list[Hunk], where: Locator) -> Iterator[tuple[int, str]]:
    """The numbered lines from which unidiff tells the files. It gets a stand-in for each of the `hunks`.

    It would refuse the counts in their headers, which nobody updates when they edit a patch.
    """
    at = files = 0
    is_prose = False
    while at < len(lines):
        line, at = lines[at], at + 1
        if header := HUNK_HEADER.match(line):
            if max(map(len, header.groups(""))) > len(str(MAX_FILE_BYTES)):
                raise SpecgapError("a number in the hunk's header is too large", where(at))
            end = _declared_end(lines, at, int(header[2] or 1), int(header[4] or 1))
            end = _apparent_end(lines, at, where) if end is None else end
            end += end < len(lines) and lines[end].startswith("\\")
            if any(line[:1] != "\\" for line in lines[at:end]):
                hunks.append(Hunk(int(header[1]), at, lines[at:end]))
                yield from ((at, "@@ -1 +1 @@"), (at, " "))
            at, is_prose = end, False
        elif line.startswith(MEANINGFUL):
            files += line.startswith(("diff ", "+++ ", "Binary "))
            is_prose = False
            yield at, _header(line, where, at)
        elif line.strip() and not is_prose:
            is_prose = True
            yield at, "."
        if len(hunks) > MAX_HUNKS or files > 2 * MAX_FILES:
            limits = f"{MAX_HUNKS:,} hunks or {MAX_FILES:,} files"
            raise SpecgapError(f"the patch has more than the limit of {limits}", where(at))


def _header(line: str, where: Locator, number: int) -> str:
    """The line, unless unidiff's patterns would backtrack over it."""
    if line.startswith(FILE_HEADERS) and len(line) > MAX_HEADER:
        raise SpecgapError(f"a header is longer than the limit of {MAX_HEADER:,} characters", where(number))
    if line.startswith("diff --git ") and "://" in line:
        raise SpecgapError("an address is not a path inside the repository", where(number))
    if line.startswith("Binary file") and not BINARY.match(line):
        return "."
    return line.rstrip() if line.startswith(HEADERS) else line


def _file_diff(file: PatchedFile, hunks: list[Hunk], line: int, where: Locator) -> FileDiff:
    try:
        old, new = _unquote(file.source_file), _unquote(file.target_file)
    except ValueError as error:
        raise SpecgapError("not a valid patch: a quoted path has a bad escape", where(line)) from error
    named = [path for path in (old, new) if path]
    has_prefixes = all(re.match(r"[abciow12]/", path) for path in named)
    if has_prefixes or (old and new and old != new and old.partition("/")[2] == new.partition("/")[2] != ""):
        old, new = (path and path.partition("/")[2] for path in (old, new))
    old, new = (path and path.removeprefix("./") for path in (old, new))
    for path in (old, new):
        if path is None:
            continue
        if "\0" in path or not {"", ".", "..", ".git"}.isdisjoint(re.split(r"/|\\(?=\.\.)", path.lower())):
            raise SpecgapError(f"the path `{path}` is not inside the repository", where(line))
        if path.count("/") > MAX_DEPTH:
            raise SpecgapError(f"a path {TOO_DEEP}", where(line))
    is_copy = any(info.startswith("copy from ") for info in file.patch_info or ())
    return FileDiff(old, new, hunks, line, is_copy)


def _unquote(path: str) -> str | None:
    path = path.rstrip()
    if path.startswith('"'):
        quoted = path.strip('"').encode(errors="surrogateescape")
        path = codecs.escape_decode(quoted)[0].decode(errors="surrogateescape")
    return None if path == "/dev/null" else path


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
