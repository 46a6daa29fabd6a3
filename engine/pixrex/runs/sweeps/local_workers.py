"""Workers that are processes on this machine."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any

from pixrex.data.splits import Split
from pixrex.errors import RunError
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.sweeps.workers import carry_out


class LocalWorkers:
    """Processes that write their runs in place.

    Each is a pool of its own, because a pool that loses one process fails all its tasks.
    """

    def __init__(self, count: int) -> None:
        self.room = count
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)
        self._idle = [self._new_pool() for _ in range(count)]  # they start while the data is read
        self._busy: dict[Future[Any], ProcessPoolExecutor] = {}

    def submit(self, folder: RunFolder, split: Split, timed: bool) -> Future[Any]:
        pool = self._idle.pop() if self._idle else self._new_pool()
        try:
            task = pool.submit(carry_out, folder, timed)
        except BrokenProcessPool:
            return self.submit(folder, split, timed)
        self._busy[task] = pool
        return task

    def collect(self, task: Future[Any]) -> None:
        self._idle.append(self._busy.pop(task))
        try:
            task.result()
        except BrokenProcessPool as error:
            raise RunError("Its process was killed, perhaps for want of memory.") from error

    def close(self) -> None:
        self._held_end.close()
        for pool in (*self._idle, *self._busy.values()):
            pool.shutdown()
        self._lifeline.close()

    def _new_pool(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(1, self._context, _hang_on, (self._lifeline,))
        # Ctrl-C is for the batch's process. A worker inherits this mask, so it never hears one.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(os.getpid)  # a pool starts its process with its first task
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return pool


def _hang_on(lifeline: Connection) -> None:
    """End this process as soon as the batch's process lets go of the lifeline, or dies."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(50_000)  # collecting among the libraries' objects would only delay the start
