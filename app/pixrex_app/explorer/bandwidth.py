"""A limit on what live updates send to the terminal, which may be at the end of a slow link."""

import time

BYTES_A_SECOND = 24_000
LONGEST_WAIT = 1.0


class Bandwidth:
    """Each repaint puts off the next live update in proportion to its size. Keys never wait."""

    def __init__(self) -> None:
        self._free_at = 0.0

    @property
    def is_free(self) -> bool:
        return time.monotonic() >= self._free_at

    def spend(self, size: int) -> None:
        now = time.monotonic()
        self._free_at = min(max(self._free_at, now) + size / BYTES_A_SECOND, now + LONGEST_WAIT)
