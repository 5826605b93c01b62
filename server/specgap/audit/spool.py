"""Reports as bytes, and a list of them that stays out of memory. Decoding makes only model types."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, overload

import msgspec

from specgap.model import Place, Report, SpecgapError
from specgap.tasks.rows.spill import Kept, Spill

HELD_REPORTS = 32
UNFIT = (TypeError, ValueError, OverflowError, msgspec.MsgspecError)
"""What is raised for bytes that are no report, and for a report with a lone surrogate or a `Container`."""


class Spool(Sequence[Report]):
    """Each look at a report decodes it anew. The first few, and any that cannot be encoded, are just held."""

    def __init__(self, reports: Iterable[Report] = ()) -> None:
        self._spill = Spill()
        self._items: list[Report | Kept] = []
        for number, report in enumerate(reports):
            self[number] = report

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Report]:
        return map(self._report, self._items)

    @overload
    def __getitem__(self, at: int) -> Report: ...
    @overload
    def __getitem__(self, at: slice) -> list[Report]: ...
    def __getitem__(self, at: int | slice) -> Report | list[Report]:
        found = self._items[at]
        return list(map(self._report, found)) if isinstance(found, list) else self._report(found)

    def __setitem__(self, number: int, report: Report) -> None:
        """They may come in any order, and all must have come before any is read."""
        self._items += [b""] * (number + 1 - len(self._items))
        self._items[number] = report if number < HELD_REPORTS else self._kept(report)

    def _kept(self, report: Report) -> Report | Kept:
        try:
            data = encoded(report)
            decoder(Report).decode(data)
        except UNFIT:
            return report
        return self._spill.keep(data)

    def _report(self, item: Report | Kept) -> Report:
        return item if isinstance(item, Report) else decoder(Report).decode(self._spill.read(item))


def encoded(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


@cache
def decoder(kind: type) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind, dec_hook=_typed)


def _plain(value: Any) -> object:
    return (value.cause, value.place) if isinstance(value, SpecgapError) else os.fspath(value)


def _typed(kind: type, value: Any) -> object:
    if kind is SpecgapError:
        return SpecgapError(*msgspec.convert(value, tuple[str, Place | None], dec_hook=_typed))
    if kind is not Path:
        raise TypeError(kind)
    return _path(value)


_path = lru_cache(maxsize=256)(Path)
