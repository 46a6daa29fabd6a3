"""Many runs side by side in one folder: what sweeps and studies are made of.

A batch keeps no record of its own. What is left to do is whatever has no result yet.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from pixrex.runs.process import locks
from pixrex.runs.process.checkpointing import TIME_LIMIT
from pixrex.runs.process.cluster import connect
from pixrex.runs.process.launching import create_run
from pixrex.runs.process.recipes import load_rows
from pixrex.runs.process.status import Status, become_writer, write_status
from pixrex.runs.store.folder import (
    BATCH_LOCK,
    MANIFEST,
    RESULT,
    RunFolder,
    runs_home,
    source_run,
    with_absolute_paths,
)
from pixrex.runs.store.result import Result
from pixrex.runs.store.rows import (
    link_split,
    read_intact_split,
    repeatable_fingerprint,
    source_fingerprint,
    source_names,
    stored_fingerprint,
)
from pixrex.runs.sweeps.local_workers import LocalWorkers
from pixrex.runs.sweeps.workers import Workers
from pixrex.settings.common import FILE_SETTINGS, DataSettings, RunSettings
from pixrex.settings.schedule import FINISH
from pixrex.training.findings import PatternFindings, PruningSetup, Setup

MOST_RUNS = 10_000
INPUTS = "inputs"  # the subfolder for data that was made for the batch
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
    result: Result | None
    error: str = ""


class FinishedTrial(NamedTuple):
    """A trial that has a result."""

    trial: Trial
    folder: RunFolder
    result: Result


def finished(outcomes: Iterable[Outcome]) -> list[FinishedTrial]:
    return [FinishedTrial(each.trial, each.folder, each.result) for each in outcomes if each.result]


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
    if existed and not (path / BATCH_LOCK).exists() and (path.is_file() or any(path.iterdir())):
        raise RunError(f"{path} exists, and is not a sweep or a study. {_ANOTHER_PLACE}")
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = locks.acquire(path / BATCH_LOCK)
    except OSError as error:
        raise RunError(f"{path} cannot be written: {error.strerror}. {_ANOTHER_PLACE}") from error
    if lock is None:
        raise RunError(f"{path} is being written by another process. {_ANOTHER_PLACE}")
    with lock:
        try:
            yield path
        finally:
            if not existed and {each.name for each in path.iterdir()} <= {BATCH_LOCK, INPUTS}:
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
    chosen: bool = False  # whether the user chose `path`, which may then be another batch's

    def __post_init__(self) -> None:
        self._outcomes: dict[str, Outcome] = {}
        self._total = 0

    def run(self, trials: Sequence[Trial]) -> list[Outcome]:
        """Do what is left to do, and return the outcomes in the order of the trials."""
        earlier = [outcome for group in _by_rows(trials) for outcome in self._look_back(group)]
        # One run in common is enough, as its settings and data have just been compared.
        if self.chosen and not earlier and any(self.path.glob(f"*/{RESULT}")):
            raise RunError(
                f"{self.path} holds the results of other runs. {_ANOTHER_PLACE} "
                "Or, to add to them, ask for their values and seeds too."
            )
        self._outcomes = {each.trial.name: each for each in earlier if each.result}
        self._total = len(trials)
        self.observer(Progress(self.path, len(self._outcomes), self._total))
        for outcome in earlier:
            if outcome.error:
                self._note(outcome)
        if waiting := [trial for trial in trials if trial.name not in self._outcomes]:
            with self._workers(len(waiting)) as workers:
                self._work_through(waiting, workers)
        outcomes = [self._outcomes[trial.name] for trial in trials]
        if not any(outcome.result for outcome in outcomes):
            raise RunError(f"Every run failed. The first: {outcomes[0].error}")
        return outcomes

    def _look_back(self, group: Sequence[Trial]) -> Iterator[Outcome]:
        """What earlier calls made of trials on the same rows. Refuses other settings or data."""
        fingerprints, setups = set(), []
        parent = source_run(group[0].settings)
        for trial in group:
            folder = self._folder(trial)
            if not (folder.path / MANIFEST).exists():
                continue
            try:
                stored, outcome = folder.settings(), self._outcome(trial)
                fingerprints.add(repeatable_fingerprint(folder.path))
                if parent and (setup := folder.setup()):
                    setups.append(setup)
                if not outcome.result:
                    read_intact_split(folder.path)
            except RunError as error:
                yield Outcome(trial, folder, None, str(error))
                continue
            if differing := _differences(stored, trial.settings):
                raise RunError(
                    f"{self.path} holds runs with other settings or data "
                    f"({', '.join(differing)}). {_ANOTHER_PLACE}"
                )
            yield outcome
        self._check_source(with_absolute_paths(group[0].settings), fingerprints - {None})
        if parent and any(isinstance(setup, PruningSetup) for setup in setups):
            self._check_bank(parent, setups)

    def _check_source(self, settings: RunSettings, fingerprints: set[str | None]) -> None:
        current = source_fingerprint(settings, load_rows) if fingerprints else None
        if current and fingerprints != {current}:
            raise RunError(
                f"The data in {source_names(settings)} has changed since the runs in {self.path} "
                f"began. {_ANOTHER_PLACE}"
            )

    def _check_bank(self, parent: RunFolder, setups: Sequence[Setup]) -> None:
        """A run that is pruned keeps its rows when it is extended, but not its patterns."""
        result = parent.result()
        bank = result and result.findings_as(PatternFindings).patterns
        if any(isinstance(setup, PruningSetup) and setup.patterns != bank for setup in setups):
            raise RunError(
                f"The bank of {parent.path} has changed since the runs in {self.path} began. "
                f"{_ANOTHER_PLACE}"
            )

    def _outcome(self, trial: Trial) -> Outcome:
        """Raises RunError if the run is damaged, or no longer stands for its trial."""
        folder, planned = self._folder(trial), trial.settings.schedule
        made = [
            change
            for change in folder.settings().schedule
            if change in planned or change[1:] != (FINISH, TIME_LIMIT)
        ]
        if tuple(made) != planned or folder.extension():
            raise RunError(
                "It was steered or extended, so it cannot be compared with the others. Move its "
                "folder away to have it made again."
            )
        return Outcome(trial, folder, folder.result())

    @contextmanager
    def _workers(self, runs: int) -> Iterator[Workers]:
        if self.scheduler is None:
            with closing(LocalWorkers(min(runs, count_jobs(self.jobs)))) as local:
                yield local
            return
        with connect(self.scheduler) as client:
            from pixrex.runs.sweeps.dask_workers import DaskWorkers

            with closing(DaskWorkers(client, self.scheduler)) as remote:
                yield remote

    def _work_through(self, waiting: Sequence[Trial], workers: Workers) -> None:
        # Cores that no run would take go to the runs' own threads.
        has_spare = not (self.scheduler or self.timed)
        threads = max(1, count_jobs(self.jobs) // len(waiting)) if has_spare else 1
        under_way: dict[Future[Any], Trial] = {}
        for group in _by_rows(waiting):
            for trial, split in self._prepared(group, threads):
                folder = self._folder(trial)
                with self._surviving(trial):
                    with become_writer(folder):  # or it would be listed as interrupted
                        write_status(folder, Status("starting", "waiting for a worker"))
                        while len(under_way) >= workers.room:
                            self._collect_next(under_way, workers)
                    under_way[workers.submit(folder, split, self.timed)] = trial
        while under_way:
            self._collect_next(under_way, workers)

    def _collect_next(self, under_way: dict[Future[Any], Trial], workers: Workers) -> None:
        for task in wait(under_way, return_when=FIRST_COMPLETED).done:
            trial = under_way.pop(task)
            with self._surviving(trial):
                workers.collect(task)
                self._note(self._outcome(trial))

    def _prepared(self, group: Sequence[Trial], threads: int) -> Iterator[tuple[Trial, Split]]:
        """Trials on the same rows, each as soon as its folder has its settings and those rows."""
        folders = [self._folder(trial) for trial in group]
        twin = next((folder for folder in folders if stored_fingerprint(folder.path)), None)
        with self._surviving(*group):
            split = (twin and twin.split()) or load_rows(with_absolute_paths(group[0].settings))
            self.check(split)
            self.observer(split)
            for trial, folder in zip(group, folders, strict=True):
                with self._surviving(trial):
                    if not (folder.path / MANIFEST).exists():
                        settings = trial.settings.changed(jobs=threads, scheduler=None)
                        create_run(settings, folder.path)
                    if not stored_fingerprint(folder.path):
                        link_split(folder.path, split, twin.path if twin else None)
                        twin = folder
                    yield trial, split

    @contextmanager
    def _surviving(self, *trials: Trial) -> Iterator[None]:
        """Note a failure of some trials, in their folders too, and go on."""
        try:
            yield
        except ClusterError:
            raise
        except PixrexError as error:
            for trial in trials:
                folder = self._folder(trial)
                with suppress(RunError), become_writer(folder):
                    write_status(folder, Status("failed", str(error)))
                self._note(Outcome(trial, folder, None, str(error)))

    def _note(self, outcome: Outcome) -> None:
        self._outcomes[outcome.trial.name] = outcome
        self.observer(Progress(self.path, len(self._outcomes), self._total, outcome))

    def _folder(self, trial: Trial) -> RunFolder:
        return RunFolder(self.path / trial.name)


def _by_rows(trials: Sequence[Trial]) -> list[list[Trial]]:
    """Groups of trials that load the same rows, so that those are read once."""
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        key = trial.settings.model_dump_json(include=set(DataSettings.model_fields))
        groups.setdefault(key, []).append(trial)
    return list(groups.values())


def _differences(stored: RunSettings, wanted: RunSettings) -> list[str]:
    """The settings in which a run is not the one wanted. Its data may have been moved."""
    if stored.kind != wanted.kind:
        return ["kind"]

    def essence(settings: RunSettings) -> Json:
        files = {name: Path(getattr(settings, name) or "").name for name in FILE_SETTINGS}
        return settings.model_dump(exclude={"jobs", "scheduler", "schedule"}) | files

    old, new = essence(stored), essence(with_absolute_paths(wanted))
    return [name for name in new if old[name] != new[name]]
