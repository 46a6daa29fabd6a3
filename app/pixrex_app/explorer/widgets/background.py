"""Work that is too slow for the screen's thread."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.dom import DOMNode

from pixrex.errors import PixrexError
from pixrex_app.explorer.host import host_of

Product = TypeVar("Product")


class Background(Generic[Product]):
    """Does one job at a time in a thread. A newer job replaces one that is still waiting.

    A job's error goes to `refuse`, or else to the user as a notification.
    """

    def __init__(
        self,
        owner: DOMNode,
        deliver: Callable[[Product], None],
        refuse: Callable[[PixrexError], None] | None = None,
    ) -> None:
        self.is_busy = False
        self._owner, self._deliver, self._refuse = owner, deliver, refuse
        self._waiting: Callable[[], Product] | None = None

    def submit(self, job: Callable[[], Product]) -> None:
        self._waiting = job
        if not self.is_busy:
            self.is_busy = True
            # Not a coroutine yet, which would warn if the owner closed before it began.
            self._owner.run_worker(self._work)  # type: ignore[arg-type]

    async def _work(self) -> None:
        try:
            while job := self._waiting:
                self._waiting = None
                try:
                    self._deliver(await asyncio.to_thread(job))
                except PixrexError as error:
                    (self._refuse or host_of(self._owner).complain)(error)
        finally:
            self.is_busy = False
