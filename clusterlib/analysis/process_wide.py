"""Settings of the whole process that several threads need at once: BLAS's threads, and warnings.

If each thread set and restored them for itself, the one to finish first would undo them under the
others, and the last would restore the wrong ones. So the first in sets, and the last out restores.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

Caught = list[tuple[type[Warning], str]]

_caught: ContextVar[Caught | None] = ContextVar("caught", default=None)


class _Shared:
    """A context that stays open for as long as any thread is inside it."""

    def __init__(self, context: Callable[[], AbstractContextManager[Any]]) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._inside = 0
        self._open = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._open.enter_context(self._context())
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._open.close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()  # finding them takes milliseconds


@contextmanager
def _diverting_warnings() -> Iterator[None]:
    show_as_usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        caught = _caught.get()
        if caught is None:
            show_as_usual(message, category, *where, **more)
        else:
            caught.append((category, str(message)))

    with warnings.catch_warnings(action="always"):
        warnings.showwarning = show
        yield


ONE_BLAS_THREAD = _Shared(lambda: _libraries().limit(limits=1, user_api="blas"))
_DIVERTED = _Shared(_diverting_warnings)


@contextmanager
def collecting_warnings() -> Iterator[Caught]:
    """Put this thread's warnings in a list, in place of showing them."""
    caught: Caught = []
    token = _caught.set(caught)
    try:
        with _DIVERTED:
            yield caught
    finally:
        _caught.reset(token)
