"""A limit on what live updates send to the terminal, which may be at the end of a slow link."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

BYTES_A_SECOND = 21_000
BURST_SECONDS = 0.75  # of traffic that may be sent ahead
KEY_SECONDS = 0.35  # for which live updates stay out of the way of a next key
LONGEST_WAIT_SECONDS = 1.0  # that keys can put them off


class Bandwidth:
    """Each live update puts off the next in proportion to its size. Keys never wait."""

    def __init__(self) -> None:
        self._free_at = self._updated_at = self._typing_until = 0.0
        self._bytes = 0

    @property
    def is_free(self) -> bool:
        return time.monotonic() >= self._free_at - BURST_SECONDS

    @property
    def is_typing(self) -> bool:
        return time.monotonic() < self._typing_until

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._updated_at + LONGEST_WAIT_SECONDS

    def note_key(self) -> None:
        self._typing_until = time.monotonic() + KEY_SECONDS

    def spend(self, size: int) -> None:
        self._bytes += size

    @contextmanager
    def live_update(self) -> Iterator[None]:
        self._bytes = 0
        yield
        self._updated_at = time.monotonic()
        self._free_at = max(self._free_at, self._updated_at) + self._bytes / BYTES_A_SECOND
