"""A part of a whole and how far it may be off, and counts and shares in words."""

import math
from typing import NamedTuple

Z_95 = 1.959964


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def ratio(self) -> float:
        return self.part / self.whole if self.whole else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        weight = Z_95**2
        centre = self.part + weight / 2
        spread = Z_95 * math.sqrt(self.part * (1 - self.ratio) + weight / 4)
        total = self.whole + weight
        return max((centre - spread) / total, 0.0), min((centre + spread) / total, 1.0)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def percent(ratio: float) -> str:
    """Rounding never makes "some" read as none, or "most" as all."""
    if 0 < ratio < 0.0005 or 0.9995 <= ratio < 1:
        return "<0.1%" if ratio < 0.5 else ">99.9%"
    return f"{ratio:.1%}".replace(".0%", "%")
