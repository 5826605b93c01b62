"""Measurements beside their targets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


class NotMeasured(Exception):
    """An input is lacking, or a program did not do the work that was to be timed."""


@dataclass(frozen=True)
class Row:
    """A row with neither `most` nor `least` has no target, and one with no `value` was not measured."""

    what: str
    value: float | None
    unit: str = ""
    most: float | None = None
    least: float | None = None
    detail: str = ""
    samples: Sequence[float] = ()

    @property
    def result(self) -> str:
        if self.value is None:
            return "not measured"
        if self.most is not None:
            return "met" if self.value <= self.most else "missed"
        if self.least is not None:
            return "met" if self.value >= self.least else "missed"
        return ""

    @property
    def target(self) -> str:
        bounds = {"≤": self.most, "≥": self.least}
        return "".join(f"{sign} {n:g}{self.unit}" for sign, n in bounds.items() if n is not None)


TIMES = "\N{MULTIPLICATION SIGN}"
HEAD = "| What | Measured | Target | Result | Detail |\n|---|---|---|---|---|"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percentile(samples: Iterable[float], percent: int) -> float:
    """By nearest rank, so it is one of the samples."""
    ordered = sorted(samples)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def line(row: Row) -> str:
    measured = "" if row.value is None else figure(row.value) + row.unit
    cells = (row.what, measured, row.target, row.result, row.detail)
    return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"
