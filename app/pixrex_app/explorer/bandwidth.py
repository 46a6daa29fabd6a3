"""A limit on what live updates send to the terminal, which may be at the end of a slow link."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

BYTES_A_SECOND = 24_000
BURST_SECONDS = 0.75  # of traffic that may be sent ahead


class Bandwidth:
    """Each live update puts off the next in proportion to its size. Keys never wait."""

    def __init__(self) -> None:
        self._free_at = 0.0
        self._bytes = 0

    @property
    def is_free(self) -> bool:
        return time.monotonic() >= self._free_at - BURST_SECONDS

    def spend(self, size: int) -> None:
        self._bytes += size

    @contextmanager
    def live_update(self) -> Iterator[None]:
        self._bytes = 0
        yield
        self._free_at = max(self._free_at, time.monotonic()) + self._bytes / BYTES_A_SECOND
