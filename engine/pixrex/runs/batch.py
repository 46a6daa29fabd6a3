"""Many runs side by side in one folder: what sweeps and studies are made of.

A batch keeps no record of its own. What is left to do is whatever has no result yet.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.errors import ClusterError, PixrexError, RunError
from pixrex.parallel import count_jobs
from pixrex.runs import locks
from pixrex.runs.cluster import connect
from pixrex.runs.experiment import experiment_class
from pixrex.runs.folder import MANIFEST, RunFolder, runs_home, with_absolute_paths
from pixrex.runs.status import Status, become_writer, write_status
from pixrex.runs.stored_data import link_split, load_checked
from pixrex.runs.workers import LocalWorkers, Workers
from pixrex.settings.common import DataSettings, RunSettings

MOST_RUNS = 10_000
INPUTS = "inputs"  # the subfolder for data that was made for the batch
_LOCK = "batch.lock"
_ANOTHER_PLACE = "Choose another place with --out."


@dataclass(frozen=True)
class Trial:
    """One run of a batch. Trials with the same labels differ only in their seeds."""

    labels: Mapping[str, Any]
    settings: RunSettings

    @cached_property
    def name(self) -> str:
        """Its folder's name, which stays the same if the batch grows."""
        exact = ",".join(f"{name}={value}" for name, value in self.labels.items())
        plain = re.sub(r"[^A-Za-z0-9_.,=-]+", "+", exact.lower())
        if plain != exact.replace(" ", "+") or "+" in exact or len(plain) > 120:
            plain = f"{plain[-110:].strip('-.+')}-{digest(exact)}"
        return f"{plain},seed={self.settings.seed}".lstrip(",")


class Outcome(NamedTuple):
    """How a trial ended: with a result, or with the cause of its failure."""

    trial: Trial
    folder: RunFolder
    result: Json | None
    error: str = ""


class Progress(NamedTuple):
    """Where a batch stands: as it begins, and after each run."""

    folder: Path
    done: int
    total: int
    latest: Outcome | None = None


BatchObserver = Callable[[Progress | Split], None]


def digest(content: Any) -> str:
    """A short name for anything that can be written as JSON."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:8]


@contextmanager
def batch_folder(out: str | os.PathLike[str] | None, name: str) -> Iterator[Path]:
    """Hold a batch's folder, new or begun earlier. Without `out`, it is `name` at home."""
    path = Path(out or runs_home() / name).absolute()
    existed = path.exists()
    if existed and not (path / _LOCK).exists() and (path.is_file() or any(path.iterdir())):
        raise RunError(f"{path} exists, and is not a sweep or a study. {_ANOTHER_PLACE}")
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = locks.acquire(path / _LOCK)
    except OSError as error:
        raise RunError(f"{path} cannot be written: {error.strerror}. {_ANOTHER_PLACE}") from error
    if lock is None:
        raise RunError(f"{path} is being written by another process. {_ANOTHER_PLACE}")
    with lock:
        try:
            yield path
        finally:
            if not existed and {each.name for each in path.iterdir()} <= {_LOCK, INPUTS}:
                shutil.rmtree(path)


@dataclass
class Batch:
    """Carries out trials in subfolders of `path`. One that fails does not end the others."""

    path: Path
    jobs: int | None = None  # cores of this machine
    scheduler: str | None = None
    observer: BatchObserver = lambda event: None
    timed: bool = False  # whether results are to have `cpu_seconds`
    check: Callable[[Split], None] = lambda split: None  # raises if a trial's rows will not do

    def __post_init__(self) -> None:
        self._outcomes: dict[str, Outcome] = {}
        self._total = 0
        self._loaded: tuple[str, Split] | None = None
        self._copy: Path | None = None  # a run that has stored the loaded rows

    def run(self, trials: Sequence[Trial]) -> list[Outcome]:
        """Do what is left to do, and return the outcomes in the order of the trials."""
        self._total = len(trials)
        # Trials on the same rows come together, so that those are read once.
        in_turn = sorted(trials, key=lambda trial: _rows_key(trial.settings))
        waiting = [trial for trial in in_turn if not self._is_done(trial)]
        self.observer(Progress(self.path, len(self._outcomes), self._total))
        if waiting:
            with self._workers(len(waiting)) as workers:
                self._work_through(waiting, workers)
        outcomes = [self._outcomes[trial.name] for trial in trials]
        if not any(outcome.result for outcome in outcomes):
            raise RunError(f"Every run failed. The first: {outcomes[0].error}")
        return outcomes

    def _is_done(self, trial: Trial) -> bool:
        """Whether an earlier call finished a trial. Runs of other settings or data are refused."""
        folder = self._folder(trial)
        if not (folder.path / MANIFEST).exists():
            return False
        try:
            stored, result, has_rows = folder.settings(), folder.result(), folder.split()
        except RunError as error:
            self._outcomes[trial.name] = Outcome(trial, folder, None, str(error))
            return True
        if differing := _differences(stored, trial.settings):
            raise RunError(
                f"{self.path} holds runs with other settings ({', '.join(differing)}). "
                f"{_ANOTHER_PLACE}"
            )
        if has_rows:
            load_checked(folder.path, with_absolute_paths(trial.settings), self._load)
        if result:
            self._outcomes[trial.name] = Outcome(trial, folder, result)
        return result is not None

    @contextmanager
    def _workers(self, runs: int) -> Iterator[Workers]:
        if self.scheduler is None:
            with closing(LocalWorkers(min(runs, count_jobs(self.jobs)))) as local:
                yield local
            return
        with connect(self.scheduler) as client:
            from pixrex.runs.remote import ClusterWorkers

            with closing(ClusterWorkers(client, self.scheduler)) as remote:
                yield remote

    def _work_through(self, waiting: Sequence[Trial], workers: Workers) -> None:
        # Cores that no run would take go to the runs' own threads.
        has_spare = not (self.scheduler or self.timed)
        threads = max(1, count_jobs(self.jobs) // len(waiting)) if has_spare else 1
        under_way: dict[Future[Any], Trial] = {}
        for trial in waiting:
            while len(under_way) >= workers.room:
                self._collect_next(under_way, workers)
            with self._surviving(trial):
                folder, split = self._prepare(trial, threads)
                under_way[workers.submit(folder, split, self.timed)] = trial
        while under_way:
            self._collect_next(under_way, workers)

    def _collect_next(self, under_way: dict[Future[Any], Trial], workers: Workers) -> None:
        for task in wait(under_way, return_when=FIRST_COMPLETED).done:
            trial = under_way.pop(task)
            with self._surviving(trial):
                workers.collect(task)
                self._note(Outcome(trial, self._folder(trial), self._folder(trial).result()))

    def _prepare(self, trial: Trial, threads: int) -> tuple[RunFolder, Split]:
        """The trial's folder, with its settings and its rows."""
        folder, settings = self._folder(trial), with_absolute_paths(trial.settings)
        split = folder.split() or self._load(settings)
        self.check(split)
        self.observer(split)
        if not (folder.path / MANIFEST).exists():
            RunFolder.create(settings.changed(jobs=threads, scheduler=None), folder.path)
        if folder.split() is None:
            link_split(folder.path, split, self._copy)
            self._copy = folder.path
        return folder, split

    def _load(self, settings: RunSettings) -> Split:
        key = _rows_key(settings)
        if self._loaded is None or self._loaded[0] != key:
            self._loaded, self._copy = (key, experiment_class(settings.kind).load(settings)), None
        return self._loaded[1]

    @contextmanager
    def _surviving(self, trial: Trial) -> Iterator[None]:
        """Note a failure of one trial, in its folder too, and go on."""
        try:
            yield
        except ClusterError:
            raise
        except PixrexError as error:
            folder = self._folder(trial)
            with suppress(RunError), become_writer(folder):
                write_status(folder, Status("failed", str(error)))
            self._note(Outcome(trial, folder, None, str(error)))

    def _note(self, outcome: Outcome) -> None:
        self._outcomes[outcome.trial.name] = outcome
        self.observer(Progress(self.path, len(self._outcomes), self._total, outcome))

    def _folder(self, trial: Trial) -> RunFolder:
        return RunFolder(self.path / trial.name)


def _rows_key(settings: RunSettings) -> str:
    """The same for settings that load the same rows."""
    dumped = with_absolute_paths(settings).model_dump_json(include=set(DataSettings.model_fields))
    return f"{settings.kind} {dumped}"


def _differences(stored: RunSettings, wanted: RunSettings) -> list[str]:
    """The settings in which a run is not the one wanted. It may have been moved, or steered."""
    if stored.kind != wanted.kind:
        return ["kind"]

    def essence(settings: RunSettings) -> Json:
        files = {name: Path(getattr(settings, name) or "").name for name in ("data", "test")}
        begun = {"schedule": settings.schedule[: len(wanted.schedule)]}
        return settings.model_dump(exclude={"jobs", "scheduler"}) | files | begun

    old, new = essence(stored), essence(with_absolute_paths(wanted))
    return [name for name in new if old[name] != new[name]]
