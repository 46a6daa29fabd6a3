"""What a batch asks of its workers, and how a worker carries out one run."""

import time
from concurrent.futures import Future
from typing import Any, Protocol

from pixrex.data.splits import Split
from pixrex.errors import PixrexError, RunError
from pixrex.evolution.loop import evaluate_here
from pixrex.parallel import serial_blas
from pixrex.runs.process.commands import Stopped
from pixrex.runs.process.launching import prepare_resume
from pixrex.runs.process.recipes import make_recipe
from pixrex.runs.process.runner import Observer, Runner
from pixrex.runs.process.status import become_writer
from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.history import Record
from pixrex.runs.store.result import Result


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
                _run(folder, split, observer)
    except Stopped:
        raise RunError("It was told to stop.") from None
    except PixrexError as error:
        raise RunError(str(error)) from None
    except Exception as error:
        raise RunError(f"{type(error).__name__}: {error}") from error


def _run(folder: RunFolder, split: Split, observer: Observer) -> Result:
    """A batch has checked that the folder's settings are those that the user gave it."""
    return Runner(folder, observer, split, folder.settings().own_code().values()).run()


def _run_timed(folder: RunFolder, split: Split, observer: Observer) -> None:
    settings = folder.settings()
    # A trial generation loads the kernels, which only a worker's first run would pay for.
    make_recipe(settings, split, evaluate_here).search.step()
    began = ended = time.thread_time()

    def clock(event: Any) -> None:
        nonlocal ended
        if isinstance(event, Record):
            ended = time.thread_time()
        observer(event)

    result = _run(folder, split, clock)
    folder.write_result(result.model_copy(update={"cpu_seconds": round(ended - began, 3)}))
