"""What keeps inference finite: answers are remembered, and a cycle or too long a search has no answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

MOST_LEVELS = 90
MOST_STEPS = 8000


class Memory:
    def __init__(self) -> None:
        self.known: dict[object, Any] = {}
        self.levels = 0
        self.steps = 0

    @contextmanager
    def question(self) -> Iterator[None]:
        """All inference happens inside a question."""
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Memory] = ContextVar("memory")


def is_known(infer: Callable[..., object], *arguments: object) -> bool:
    return (infer, arguments) in _CURRENT.get().known


def remembered(otherwise: object) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`otherwise` is the result of a call that needs its own result, or that is over the limits."""

    def decorate(infer: Callable[P, T]) -> Callable[P, T]:
        @wraps(infer)
        def recall(*arguments: P.args, **options: P.kwargs) -> T:
            memory, key = _CURRENT.get(), (recall, arguments)
            if key not in memory.known:
                memory.steps = memory.steps if memory.levels else 0
                if memory.levels >= MOST_LEVELS or memory.steps >= MOST_STEPS:
                    return cast(T, otherwise)
                memory.known[key] = otherwise
                memory.steps += 1
                memory.levels += 1
                try:
                    memory.known[key] = infer(*arguments, **options)
                except BaseException:
                    del memory.known[key]
                    raise
                finally:
                    memory.levels -= 1
            return cast(T, memory.known[key])

        return recall

    return decorate
