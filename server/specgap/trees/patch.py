"""A patch applied in memory, remembering which line of the patch each line came from."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from pathlib import Path
from typing import NamedTuple

from specgap.model import Place, Span, SpecgapError
from specgap.trees.commit import AbsentObject
from specgap.trees.diff import MAX_LINES, FileDiff, Hunk, Locator, parse_diff
from specgap.trees.limits import Budget, most_bytes, too_large
from specgap.trees.overlay import Change
from specgap.trees.tree import Listing, Tree, blob_id

MAX_FUZZ = 2
"""How many lines of context at each end of a hunk may differ from the file, as in GNU patch."""
MAX_STEPS = 5_000_000
"""A short patch can copy a long file many times, or have many hunks looked for among repeated lines."""


class Content(NamedTuple):
    """A file's lines, and the number that each has in the patch and in the base, or 0."""

    lines: list[str]
    in_patch: Sequence[int]
    in_base: Sequence[int]
    is_ended: bool = True


class Line(NamedTuple):
    mark: str
    text: str
    number: int


@dataclass(frozen=True)
class PatchedFile(Tree):
    """The tree of one file that a `Change` asks for that file alone."""

    content: Content | AbsentObject
    base: Tree
    old_path: str | None
    patch_file: Path | None
    header_line: int

    def read(self, path: str) -> bytes:
        if len(self._data) > most_bytes(path):
            place = Place(self.patch_file) if self.patch_file else None
            raise SpecgapError(f"the patch makes `{path}` {too_large(most_bytes(path))}", place)
        return self._data

    def content_id(self, path: str) -> str:
        return self._id

    def listing(self, folder: str) -> Listing:
        return Listing()

    def locate(self, path: str, span: Span) -> Place | None:
        """The line in the patch, else the untouched line in the base, else the patch's header."""
        if isinstance(self.content, AbsentObject) or span.line > len(self.content.lines):
            return None
        content, at = self.content, span.line - 1
        in_patch, in_base = content.in_patch[at], content.in_base[at]
        end = span.end_column if span.end_line == span.line else len(content.lines[at]) + 1
        if in_patch and self.patch_file:
            return Place(self.patch_file, Span(in_patch, span.column + 1, in_patch, end + 1))
        if in_base and self.old_path:
            place = self.base.locate(self.old_path, Span(in_base, span.column, in_base, end))
            if place:
                return place
        header = Span(self.header_line, 1, self.header_line + 1, 1)
        return Place(self.patch_file, header) if self.patch_file else None

    @cached_property
    def _data(self) -> bytes:
        if isinstance(self.content, AbsentObject):
            raise self.content
        end = "\n" if self.content.lines and self.content.is_ended else ""
        return ("\n".join(self.content.lines) + end).encode(errors="surrogateescape")

    @cached_property
    def _id(self) -> str:
        return blob_id(self._data)


def apply_patch(text: str, base: Tree, stored: Path | Place) -> tuple[Change, list[SpecgapError]]:
    """The files that the patch changes, and an error for each one to which it does not apply.

    `stored` is the patch's own file, or the place of the record that holds it.
    """

    def where(line: int) -> Place:
        return Place(stored, Span(line, 1, line + 1, 1)) if isinstance(stored, Path) else stored

    change: dict[str, PatchedFile | None] = {}
    problems: list[SpecgapError] = []
    budget = Budget(MAX_STEPS, "applying the patch")
    for diff in parse_diff(text, where):
        content: Content | AbsentObject
        try:
            content = _apply(diff, _old_content(diff, base, change, where, budget), where, budget)
        except AbsentObject as absent:
            content = absent
        except SpecgapError as problem:
            if budget.left < 0:
                raise
            problems.append(problem)
            continue
        if diff.old and not diff.keeps_old and (diff.new is None or diff.old not in change):
            change[diff.old] = None
        if diff.new:
            patch_file = stored if isinstance(stored, Path) else None
            change[diff.new] = PatchedFile(content, base, diff.old, patch_file, diff.line)
    return change, problems


def _old_content(
    diff: FileDiff, base: Tree, earlier: dict[str, PatchedFile | None], where: Locator, budget: Budget
) -> Content:
    place = where(diff.line)
    if diff.old is None:
        if diff.new and diff.new not in earlier and base.has(diff.new):
            raise SpecgapError(f"the patch does not apply: the base already has `{diff.new}`", place)
        return Content([], [], [])
    if diff.old == diff.new and (again := earlier.get(diff.old)) and isinstance(again.content, Content):
        budget.spend(len(again.content.lines), 0, place)
        return again.content
    data = base.read(diff.old)
    if data is None:
        if diff.hunks and all(line.startswith(("+", "\\")) for hunk in diff.hunks for line in hunk.body):
            return Content([], [], [])
        raise SpecgapError(f"the patch does not apply: the base has no `{diff.old}`", place)
    count = data.count(b"\n")
    budget.spend(min(count, MAX_LINES), len(data), place)
    if count > MAX_LINES:
        raise SpecgapError(f"`{diff.old}` has more than the limit of {MAX_LINES:,} lines to patch", place)
    text = data.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
    lines = text.removesuffix("\n").split("\n") if text else []
    return Content(lines, [0] * len(lines), range(1, len(lines) + 1), text.endswith("\n"))


def _apply(diff: FileDiff, old: Content, where: Locator, budget: Budget) -> Content:
    finder = _Finder(old.lines, budget, where(diff.line))
    lines: list[str] = []
    in_patch: list[int] = []
    in_base: list[int] = []
    done = drift = 0
    is_ended = True

    def keep(start: int, end: int) -> None:
        nonlocal is_ended
        lines.extend(old.lines[start:end])
        in_patch.extend(old.in_patch[start:end])
        in_base.extend(old.in_base[start:end])
        is_ended = (old.is_ended or end < len(old.lines)) if start < end else is_ended

    for hunk in diff.hunks:
        body, unended = _read(hunk)
        expected = hunk.start - any(line.mark != "+" for line in body)
        fit = _fit(body, finder, expected + drift, done)
        if fit is None:
            cause = f"the patch does not apply: `{diff.old or diff.new}` has no lines like those of the hunk"
            raise SpecgapError(f"{cause} for line {hunk.start}", where(hunk.line))
        at, skipped, body = fit
        drift = at - skipped - expected
        keep(done, at)
        for mark, text, number in body:
            if mark == "+":
                lines.append(text)
                in_patch.append(number)
                in_base.append(0)
                is_ended = number not in unended
                continue
            if mark == " ":
                keep(at, at + 1)
                in_patch[-1] = number
            at += 1
        done = at
    keep(done, len(old.lines))
    return Content(lines, in_patch, in_base, is_ended)


def _read(hunk: Hunk) -> tuple[list[Line], set[int]]:
    """Its lines, and the numbers of those that have no line end."""
    lines = [Line(line[:1] or " ", line[1:], n) for n, line in enumerate(hunk.body, hunk.line + 1)]
    unended = {line.number - 1 for line in lines if line.mark == "\\"}
    return [line for line in lines if line.mark != "\\"], unended


def _fit(
    body: list[Line], finder: "_Finder", expected: int, earliest: int
) -> tuple[int, int, list[Line]] | None:
    """Where the hunk goes, how many leading lines were given up to fit it, and the lines that remain."""
    changed = [n for n, line in enumerate(body) if line.mark != " "] or [0, len(body) - 1]
    leading, trailing = changed[0], len(body) - 1 - changed[-1]
    for fuzz in range(MAX_FUZZ + 1):
        # One line of context always stays on each side that has any, or a hunk could land anywhere.
        head, tail = (min(fuzz, max(context - 1, 0)) for context in (leading, trailing))
        kept = body[head : len(body) - tail]
        at = finder.nearest([_key(line.text) for line in kept if line.mark != "+"], expected + head, earliest)
        if at is not None:
            return at, head, kept
    return None


@dataclass
class _Finder:
    """Finds runs of lines in one file. It is indexed only once a hunk is not where it says."""

    lines: list[str]
    budget: Budget
    place: Place

    def nearest(self, wanted: list[str], expected: int, earliest: int) -> int | None:
        latest = len(self.lines) - len(wanted)
        if latest < earliest:
            return None
        expected = max(earliest, min(expected, latest))
        if self._keys(expected, len(wanted)) == wanted:
            return expected
        return next(
            (
                at
                for at in self._starts(wanted, expected, earliest, latest)
                if self._keys(at, len(wanted)) == wanted
            ),
            None,
        )

    def _starts(self, wanted: list[str], expected: int, earliest: int, latest: int) -> Iterator[int]:
        """Where its rarest line would put the run: the nearest first, and the later of two as near."""
        offset = min(range(len(wanted)), key=lambda n: len(self._index.get(wanted[n], ())))
        found = self._index.get(wanted[offset], [])
        first, middle, last = (bisect_left(found, at + offset) for at in (earliest, expected, latest + 1))
        later, sooner = (
            (found[n] - offset for n in side)
            for side in (range(middle, last), range(middle - 1, first - 1, -1))
        )
        return merge(later, sooner, key=lambda at: abs(at - expected))

    def _keys(self, at: int, count: int) -> list[str]:
        lines = self.lines[at : at + count]
        # A place that is tried costs as much as several lines.
        self.budget.spend(count + 10, sum(map(len, lines)), self.place)
        return list(map(_key, lines))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, key in enumerate(self._keys(0, len(self.lines))):
            index[key].append(at)
        return index


def _key(line: str) -> str:
    """Editors strip trailing spaces from patches."""
    return line.removeprefix("\ufeff").rstrip()
