"""Ending a runner's process at once, whatever it is doing.

Python acts on a signal only once compiled code returns, which for a large classifier takes
minutes, and an exception raised inside a compiler's callback is lost. A run may be killed at any
moment, so a thread simply ends the process.
"""

import os
import select
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Self

from pixrex.errors import RunError
from pixrex.runs.process.commands import is_told_to_stop
from pixrex.runs.process.status import Status, write_status
from pixrex.runs.store.folder import RunFolder

PATIENCE_SECONDS = 0.2  # for the runner to take a stop by itself, and checkpoint first
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Watchdog:
    """Inside this context, SIGINT, SIGTERM and an overdue stop end the process."""

    def __init__(
        self, folder: RunFolder | None = None, farewell: Callable[[], None] = lambda: None
    ) -> None:
        self.folder = folder  # the run that this process writes, once it is known
        self._farewell = farewell
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        if threading.current_thread() is not threading.main_thread():
            return self  # only the main thread may handle signals
        heard, told = os.pipe()
        os.set_blocking(told, False)
        thread = threading.Thread(target=self._watch, args=[heard], daemon=True)
        thread.start()
        self._undo.callback(os.close, heard)
        self._undo.callback(thread.join)
        self._undo.callback(os.close, told)
        self._undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(told))
        for number in _SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:
                self._undo.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _watch(self, heard: int) -> None:
        was_told = False
        while True:
            if select.select([heard], [], [], PATIENCE_SECONDS)[0]:
                if not (received := os.read(heard, 1)):
                    return
                if received[0] in _SIGNALS:
                    self._end(received[0])
            elif self.folder is not None:
                with suppress(RunError, OSError):
                    is_told = is_told_to_stop(self.folder)
                    if was_told and is_told:
                        write_status(self.folder, Status("stopped"))
                        self._end(signal.SIGINT)
                    was_told = is_told

    def _end(self, signal_number: int) -> None:
        try:
            self._farewell()
        finally:
            os._exit(128 + signal_number)
