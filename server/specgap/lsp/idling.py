"""Work that waits until the user pauses."""

import asyncio
import gc
import sys
from collections.abc import Callable

from specgap.audit.workers import GROWTH

SHORT_PAUSE, LONG_PAUSE = 0.02, 3.0
FEW_OBJECTS = 2_000


class Debounce:
    def __init__(self, action: Callable[[], object]) -> None:
        self._action = action
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_waiting(self) -> bool:
        return self._timer is not None

    def after(self, seconds: float) -> None:
        self.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._act)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _act(self) -> None:
        self._timer = None
        self._action()


class Collector:
    """Collects garbage between edits, since during one it would add up to 20 ms.

    A full collection takes up to half a second, so it waits for a long pause unless memory has grown.
    """

    def __init__(self) -> None:
        gc.freeze()
        gc.set_threshold(50_000, 2, 10)
        self._blocks = sys.getallocatedblocks()
        self._young = Debounce(self._collect_young)
        self._old = Debounce(self._collect_old)

    def schedule(self) -> None:
        self._young.after(SHORT_PAUSE)
        self._old.after(LONG_PAUSE)

    def cancel(self) -> None:
        self._young.cancel()
        self._old.cancel()

    def _collect_young(self) -> None:
        if gc.get_count()[0] > FEW_OBJECTS:
            gc.collect(1)
            if sys.getallocatedblocks() > GROWTH * self._blocks:
                self._collect_old()

    def _collect_old(self) -> None:
        if gc.get_count()[2]:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
