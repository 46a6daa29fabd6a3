"""Work that is too slow for the screen's thread."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.dom import DOMNode

from pixrex.errors import PixrexError

Outcome = TypeVar("Outcome")


class Background(Generic[Outcome]):
    """Does one job at a time in a thread. A newer job replaces one that is still waiting."""

    def __init__(self, owner: DOMNode, deliver: Callable[[Outcome | PixrexError], None]) -> None:
        self.is_busy = False
        self._owner, self._deliver = owner, deliver
        self._waiting: Callable[[], Outcome] | None = None

    def submit(self, job: Callable[[], Outcome]) -> None:
        self._waiting = job
        if not self.is_busy:
            self.is_busy = True
            self._owner.run_worker(self._work())

    async def _work(self) -> None:
        try:
            while job := self._waiting:
                self._waiting = None
                try:
                    outcome: Outcome | PixrexError = await asyncio.to_thread(job)
                except PixrexError as error:
                    outcome = error
                self._deliver(outcome)
        finally:
            self.is_busy = False
