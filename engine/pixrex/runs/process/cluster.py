"""A Dask cluster: reaching it, giving it data, and scoring a run's islands on it."""

import logging
import pickle
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import cycle
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from pixrex.errors import ClusterError
from pixrex.evolution.loop import Evaluator, evaluate_here
from pixrex.evolution.problem import FitnessFunction
from pixrex.parallel import serial_blas

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 3
FIRST_WORKER_SECONDS = 15
WATCH_SECONDS = 3


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of a scheduler that has at least one worker, and this pixrex on all of them."""
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise ClusterError(
            '--scheduler needs Dask. In the source folder of pixrex: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise ClusterError(
            f"{address!r} is not a scheduler's address. Write it as tcp://HOST:PORT."
        ) from error
    except (OSError, RuntimeError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, check the "
            'address, or use this machine with --scheduler "".'
        ) from error
    # Dask logs a traceback if its scheduler goes, which `noticing_loss` reports in plain words.
    with silence_logging_cmgr("critical"), client:
        _check_workers(client, address)
        with _watching_workers(client, address):
            yield client


@contextmanager
def noticing_loss(address: str) -> Iterator[None]:
    """Report what Dask raises when its scheduler has gone."""
    from distributed.client import ClosedClientError

    try:
        yield
    except (CancelledError, ClosedClientError, OSError) as error:
        raise ClusterError(
            f"The Dask scheduler at {address} has gone. What was done is kept, and can be "
            'continued on any cluster, or on this machine with --scheduler "".'
        ) from error


def share(client: "Client", value: Any) -> "Future[Any]":
    """Send a value to the cluster once, for any number of tasks.

    Unlike scattered data, it outlives the workers that hold it, as the scheduler has it too.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared: Future[Any] = client.submit(pickle.loads, pickle.dumps(value), pure=False)
    return shared


@contextmanager
def evaluator(scheduler: str | None) -> Iterator[Evaluator]:
    """What scores a run's islands: a cluster, or else this process."""
    if scheduler is None:
        yield evaluate_here
    else:
        with connect(scheduler) as client:
            yield _IslandEvaluator(client, scheduler)


class _IslandEvaluator:
    """Each island's batch is a task. Only genomes and the context travel in each generation."""

    def __init__(self, client: "Client", address: str) -> None:
        self._client, self._address = client, address
        self._objective: FitnessFunction[Any] | None = None
        self._shared: Future[Any] | None = None
        self._copies: dict[str, Future[Any]] = {}

    def __call__(
        self, objective: FitnessFunction[Any], batches: Sequence[Sequence[Any]], context: Any
    ) -> list[Sequence[float]]:
        from distributed import KilledWorker

        with noticing_loss(self._address):
            if objective is not self._objective:
                self._objective, self._shared, self._copies = (
                    objective,
                    share(self._client, objective),
                    {},
                )
            workers = sorted(self._client.nthreads()) or [*self._copies]
            # As bytes, which Dask passes on without searching them for tasks.
            tasks = [
                self._submit(worker, _score, self._copy_on(worker), pickle.dumps((batch, context)))
                for batch, worker in zip(batches, cycle(workers))
            ]
            try:
                return list(self._client.gather(tasks))
            except KilledWorker as error:
                raise ClusterError(
                    "Each worker that scored an island died. They may be short of memory."
                ) from error

    def _copy_on(self, worker: str) -> "Future[Any]":
        """A worker's own copy. Dask would drop a mere replica between two generations."""
        if worker not in self._copies:
            self._copies[worker] = self._submit(worker, _keep, self._shared)
        return self._copies[worker]

    def _submit(self, worker: str, *call: Any) -> "Future[Any]":
        task: Future[Any] = self._client.submit(
            *call, workers=[worker], allow_other_workers=True, pure=False
        )
        return task


def _keep(objective: FitnessFunction[Any]) -> FitnessFunction[Any]:
    return objective


def _score(objective: FitnessFunction[Any], batch_and_context: bytes) -> Sequence[float]:
    with serial_blas():
        return objective(*pickle.loads(batch_and_context))


def _check_workers(client: "Client", address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        raise ClusterError(
            f"The Dask scheduler at {address} has no workers. Start one: dask worker {address}"
        ) from error
    ours = version("pixrex")
    with noticing_loss(address):
        found = client.run(version, "pixrex", on_error="return")
    for worker, theirs in found.items():
        if theirs != ours and not isinstance(theirs, OSError):  # which is a worker that just died
            has = f"pixrex {theirs}" if isinstance(theirs, str) else "no pixrex"
            raise ClusterError(f"The worker at {worker} has {has}. Install pixrex {ours} there.")


@contextmanager
def _watching_workers(client: "Client", address: str) -> Iterator[None]:
    """Say so when the last worker has left. Dask would wait for the next without a word."""

    def watch() -> None:
        had_workers = True
        with suppress(Exception):  # the scheduler has gone, which the work itself reports
            while not over.wait(WATCH_SECONDS):
                has_workers = bool(client.nthreads())
                if had_workers and not has_workers:
                    logging.getLogger(__name__).warning(
                        "The cluster has no worker left. Waiting for one: dask worker %s", address
                    )
                had_workers = has_workers

    over, watcher = Event(), Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join(CONNECT_SECONDS)
