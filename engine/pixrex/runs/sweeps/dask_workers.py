"""Whole runs on Dask workers that see none of our files.

A run's folder travels as bytes, is finished in a temporary folder, and travels back.
"""

import hashlib
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
from distributed import Client, KilledWorker, get_client, get_worker

from pixrex.arrays import Array, Integers
from pixrex.data.splits import Split
from pixrex.errors import RunError
from pixrex.runs.process.cluster import noticing_loss, share
from pixrex.runs.process.commands import Stopped
from pixrex.runs.process.status import Status, become_writer, write_status
from pixrex.runs.store.folder import CHECKPOINT, MANIFEST, RESULT, RunFolder, source_run
from pixrex.runs.store.result import Result
from pixrex.runs.store.rows import write_split
from pixrex.runs.sweeps.workers import carry_out
from pixrex.settings.schedule import Change
from pixrex.storage import replacing

Files = dict[str, bytes]  # by path within a run

_ASKING_SECONDS = 1.0
_TRAVELLING = ("generations/*.json", "*.jsonl", "*.npy", "*.npz", "*.json")


class _Finished(NamedTuple):
    files: Files
    schedule: tuple[Change, ...]  # which a time limit adds to
    result: Result


class DaskWorkers:
    """The workers of a Dask cluster. Dask places the runs, and repeats those of a dead worker."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._shared: dict[str, Any] = {}
        self._latest: tuple[Split, _HollowSplit, Any] | None = None
        self._away: dict[Future[Any], tuple[RunFolder, BinaryIO]] = {}

    @property
    def room(self) -> int:
        """Twice the threads, so that a worker has its next run at hand."""
        with noticing_loss(self._address):
            return max(1, 2 * int(sum(self._client.nthreads().values())))

    def submit(self, folder: RunFolder, split: Split, timed: bool) -> Future[Any]:
        lock = become_writer(folder)
        write_status(folder, Status("running", f"on the cluster at {self._address}"))
        source = source_run(folder.settings())
        with noticing_loss(self._address):
            layout, rows = self._send_rows(split)
            pruned = source and self._once(str(source.path), lambda: _read_files(source.path))
            parcel = _Parcel(_read_files(folder.path), layout, timed)
            task: Future[Any] = self._executor.submit(_run_away, parcel, rows, pruned)
        self._away[task] = folder, lock
        return task

    def collect(self, task: Future[Any]) -> None:
        folder, lock = self._away.pop(task)
        with lock:
            try:
                with noticing_loss(self._address):
                    finished = task.result()
            except KilledWorker as error:
                raise RunError(
                    "Each worker that took it died, perhaps for want of memory."
                ) from error
            settings = folder.settings().changed(schedule=finished.schedule)
            folder.write_manifest(folder.manifest(), settings)
            _write_files(folder.path, finished.files)
            folder.write_result(finished.result.model_copy(update={"data": settings.data}))

    def close(self) -> None:
        for _, lock in self._away.values():
            lock.close()

    def _send_rows(self, split: Split) -> tuple["_HollowSplit", Any]:
        """Runs on one split come in turn, so it is sorted only for the first."""
        if self._latest is None or self._latest[0] is not split:
            rows, layout = _HollowSplit.of(split)
            digest = f"{rows.dtype} {rows.shape} {hashlib.sha256(rows.data).hexdigest()}"
            self._latest = split, layout, self._once(digest, lambda: rows)
        return self._latest[1:]

    def _once(self, key: str, value: Callable[[], Any]) -> Any:
        if key not in self._shared:
            self._shared[key] = share(self._client, value())
        return self._shared[key]


@dataclass(frozen=True)
class _HollowSplit:
    """A split without its values. Sorted, these are the same for every seed, and are sent once."""

    hollow: Split
    places: Integers  # of the training and then the test rows, among the sorted ones
    types: tuple[np.dtype[Any], np.dtype[Any]]

    @classmethod
    def of(cls, split: Split) -> tuple[Array, Self]:
        train, test = split.train.values, split.test.values
        rows = np.concatenate([train, test])
        order = np.argsort(rows.view(f"V{rows[0].nbytes}").ravel())
        hollow = _with_values(split, np.empty(len(train), bool), np.empty(len(test), bool))
        return rows[order], cls(hollow, np.argsort(order), (train.dtype, test.dtype))

    def filled(self, rows: Array) -> Split:
        train, test = np.split(rows[self.places], [len(self.hollow.train)])
        return _with_values(self.hollow, train.astype(self.types[0]), test.astype(self.types[1]))


def _with_values(split: Split, train: Array, test: Array) -> Split:
    return replace(
        split, train=replace(split.train, values=train), test=replace(split.test, values=test)
    )


class _Parcel:
    """What is particular to one run. Dask would search a tuple or a dataclass for tasks."""

    def __init__(self, files: Files, layout: _HollowSplit, timed: bool) -> None:
        self.files, self.layout, self.timed = files, layout, timed


def _run_away(parcel: _Parcel, rows: Array, pruned: Files | None) -> _Finished:
    """The task. `pruned` is the regex run whose bank this run selects from, if it does."""
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
        folder, source = RunFolder(Path(scratch, "run")), Path(scratch, "source")
        _write_files(folder.path, parcel.files)
        _write_files(source, pruned or {})
        write_split(folder.path, parcel.layout.filled(rows))
        folder.write_manifest(folder.manifest(), folder.settings().changed(data=str(source)))
        carry_out(folder, parcel.timed, _StopIfUnwanted())
        files = _read_files(folder.path)
        del files[MANIFEST], files[RESULT]
        result = folder.result()
        assert result is not None
        return _Finished(files, folder.settings().schedule, result)


class _StopIfUnwanted:
    """Dask cannot interrupt a task, so a run whose batch has ended must give up by itself."""

    def __init__(self) -> None:
        self._ask_at = time.monotonic() + _ASKING_SECONDS

    def __call__(self, event: object) -> None:
        if time.monotonic() < self._ask_at:
            return
        worker = get_worker()
        wanted = get_client().processing([worker.address]).get(worker.address, ())
        if worker.get_current_task() not in wanted:
            raise Stopped
        self._ask_at = time.monotonic() + _ASKING_SECONDS


def _read_files(run: Path) -> Files:
    """All that a run is made of but its rows, in an order in which it is safe to write."""
    paths = [path for pattern in _TRAVELLING for path in run.glob(pattern)]
    paths.sort(key=lambda path: path.name == CHECKPOINT)
    return {path.relative_to(run).as_posix(): path.read_bytes() for path in paths}


def _write_files(run: Path, files: Files) -> None:
    for name, content in files.items():
        (run / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(run / name, durable="/" not in name) as file:
            file.write(content)
