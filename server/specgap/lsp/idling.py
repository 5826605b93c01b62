"""Work that waits until the user pauses."""

import asyncio
import gc
from collections.abc import Callable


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


def put_off_collections() -> None:
    """A full collection goes over every report, so it seldom comes by itself. The modules are left out."""
    gc.freeze()
    gc.set_threshold(5_000, 4, 50)


def collect_garbage() -> None:
    """Unless little was made since the last time."""
    if gc.get_count()[2]:
        gc.collect()
