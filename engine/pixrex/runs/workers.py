"""Who carries out the runs of a batch, and the workers of this machine."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any, Protocol

from pixrex.data.splits import Split
from pixrex.errors import PixrexError, RunError
from pixrex.evolution.loop import evaluate_here
from pixrex.parallel import serial_blas
from pixrex.runs.experiment import experiment_class
from pixrex.runs.folder import RESULT, RunFolder
from pixrex.runs.history import Record
from pixrex.runs.runner import Observer, Runner
from pixrex.runs.status import become_writer
from pixrex.runs.steering import Stopped, prepare_resume
from pixrex.storage import read_json, write_json


class Workers(Protocol):
    """Takes runs whose folders hold their settings and rows, and leaves them finished."""

    @property
    def room(self) -> int:
        """How many runs may be under way at once."""

    def submit(self, folder: RunFolder, split: Split, timed: bool) -> Future[Any]:
        """Begin or continue a run."""

    def collect(self, task: Future[Any]) -> None:
        """Wind up a task that is done. Raises RunError if its run failed."""

    def close(self) -> None:
        """Abandon the runs that are under way."""


def carry_out(folder: RunFolder, timed: bool, observer: Observer = lambda event: None) -> None:
    """Finish a run on its own copy of the rows. Whatever goes wrong is raised as a RunError.

    A timed run gets `cpu_seconds` in its result, unless it was resumed: the CPU time of its search.
    """
    try:
        with become_writer(folder), serial_blas():
            prepare_resume(folder)
            split = folder.split()
            assert split is not None
            if timed and folder.checkpoint() is None:
                _run_timed(folder, split, observer)
            else:
                Runner(folder, observer, split).run()
    except Stopped:
        raise RunError("It was told to stop.") from None
    except PixrexError as error:
        raise RunError(str(error)) from None
    except Exception as error:
        raise RunError(f"{type(error).__name__}: {error}") from error


def _run_timed(folder: RunFolder, split: Split, observer: Observer) -> None:
    settings = folder.settings()
    # A trial generation loads the kernels, which only a worker's first run would pay for.
    experiment_class(settings.kind)(settings, split, evaluate_here).search.step()
    began = ended = time.thread_time()

    def clock(event: Any) -> None:
        nonlocal ended
        if isinstance(event, Record):
            ended = time.thread_time()
        observer(event)

    Runner(folder, clock, split).run()
    path = folder.path / RESULT
    write_json(path, read_json(path) | {"cpu_seconds": round(ended - began, 3)}, indent=1)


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
