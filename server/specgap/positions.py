"""Offsets, lines and columns in one text."""

import re
from bisect import bisect_left, bisect_right

from specgap.model import Span

LINE_END = re.compile(r"\r\n|\r|\n")


class Lines:
    """Splits where editors do: `str.splitlines` would also split at form feed and U+2028."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def start(self, line: int) -> int:
        """The offset at which a line starts, or the text's end if it has no such line."""
        return self._starts[line - 1] if line <= len(self._starts) else len(self.text)

    def line(self, line: int) -> str:
        return self.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(*self.position(start), *self.position(end))

    def whole_line(self, line: int) -> Span:
        return Span(line, 1, line, len(self.line(line)) + 1)


def line_end(text: str) -> str:
    """The line end that new lines in this text should have."""
    first = LINE_END.search(text)
    return first.group() if first else "\n"


def differing(old: str, new: str) -> tuple[int, int, str]:
    """The stretch of the old text that differs, and what replaces it. It never splits a CRLF."""
    start = _shared(old, new)
    start -= old[start - 1 : start] == "\r"
    kept = _shared(old[start:][::-1], new[start:][::-1])
    kept -= kept > 0 and old[: len(old) - kept].endswith("\r")
    return start, len(old) - kept, new[start : len(new) - kept]


def _shared(a: str, b: str) -> int:
    return bisect_left(range(min(len(a), len(b))), True, key=lambda n: a[: n + 1] != b[: n + 1])
