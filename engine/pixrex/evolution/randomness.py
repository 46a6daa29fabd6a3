"""A private random stream for operators that, like DEAP's, draw from the global one."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_swap_lock = threading.RLock()


class RandomStream:
    """The state of the `random` module, kept apart from the caller's and from other searches'."""

    def __init__(self, seed: int) -> None:
        self._state = random.Random(seed).getstate()

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Let the global `random` draw from this stream."""
        with _swap_lock:
            callers = random.getstate()
            random.setstate(self._state)
            try:
                yield
            finally:
                self._state = random.getstate()
                random.setstate(callers)

    def state(self) -> list[Any]:
        return list(self._state)

    def restore(self, state: list[Any]) -> None:
        version, words, gaussian = state
        self._state = (version, tuple(words), gaussian)
