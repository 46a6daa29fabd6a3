"""A private random stream for each search.

DEAP's operators draw from the `random` module, whose state any other thread may draw from too, as
a Dask worker's do. So they, and ours, are given a stand-in for that module.
"""

import random as shared
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from deap.tools import crossover, mutation, selection


class _StandIn(threading.local):
    """Draws from the stream that this thread has installed, or else from the `random` module."""

    def __getattr__(self, name: str) -> Any:
        return getattr(shared, name)


random = cast(shared.Random, _StandIn())
crossover.random = mutation.random = selection.random = random


class RandomStream:
    """Random numbers that nothing outside one search can disturb."""

    def __init__(self, seed: int) -> None:
        self._generator = shared.Random(seed)
        names = [name for name in dir(self._generator) if not name.startswith("_")]
        self._methods = {name: getattr(self._generator, name) for name in names}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Let the stand-in draw from this stream, in this thread."""
        vars(random).update(self._methods)
        try:
            yield
        finally:
            vars(random).clear()

    def state(self) -> list[Any]:
        return list(self._generator.getstate())

    def restore(self, state: list[Any]) -> None:
        version, words, gaussian = state
        self._generator.setstate((version, tuple(words), gaussian))
