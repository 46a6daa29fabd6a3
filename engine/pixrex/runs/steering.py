"""Steering a run from another process: commands, pace, and starting its runner."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pixrex.errors import RunError
from pixrex.runs import locks
from pixrex.runs.folder import EXTENSION, RunFolder
from pixrex.runs.status import Status, become_writer, is_being_written, write_status
from pixrex.settings.schedule import Change
from pixrex.storage import blaming, read_json, write_json

STOP = "stop"  # end the process; unlike the action "finish", this leaves the run to be resumed


class Stopped(KeyboardInterrupt):
    """The run was told to stop. It can be resumed."""


class Command(NamedTuple):
    """A request that waits for the next generation."""

    path: Path
    name: str
    value: str


class Pace(NamedTuple):
    """How fast a run may go. It has no bearing on the result."""

    interval: float = 0  # the fewest seconds from one generation to the next
    hold_at: int | None = None  # pause before this generation; 0 pauses at once


class Throttle:
    """The right to set a run's pace. When its holder closes it or dies, the run goes full speed."""

    def __init__(self, folder: RunFolder, pace: Pace) -> None:
        self._path = folder.path / "pace.json"
        try:
            lock = locks.acquire(folder.path / "pace.lock")
        except OSError as error:
            raise RunError(f"{folder.path} cannot be steered: {error.strerror}.") from error
        if lock is None:
            raise RunError("Someone else is setting this run's pace.")
        self._lock = lock
        self.set(pace)

    def set(self, pace: Pace) -> None:
        self.pace = pace
        write_json(self._path, pace._asdict(), durable=False)

    def close(self) -> None:
        self._lock.close()


def read_pace(folder: RunFolder) -> Pace:
    path = folder.path / "pace.json"
    is_set = locks.is_held(folder.path / "pace.lock") and path.exists()
    return Pace(**read_json(path)) if is_set else Pace()


def send(folder: RunFolder, name: str, value: str = "") -> None:
    """Ask for STOP, an action, or a live setting's new value, written as after its flag."""
    if name != STOP:
        folder.settings().at(float("inf")).after(Change(1, name, value))
    try:
        (folder.path / "commands").mkdir(exist_ok=True)
        path = folder.path / "commands" / f"{time.time_ns()}-{os.getpid()}.json"
        write_json(path, {"name": name, "value": value})
    except OSError as error:
        raise RunError(f"{folder.path} cannot be steered: {error.strerror}.") from error


def pending_commands(folder: RunFolder) -> list[Command]:
    """The commands that have been sent and not yet taken, oldest first."""
    commands = []
    for path in sorted((folder.path / "commands").glob("[0-9]*.json")):
        with blaming(path), suppress(FileNotFoundError):  # it was taken in the meantime
            commands.append(Command(path, **json.loads(path.read_bytes())))
    return commands


def is_told_to_stop(folder: RunFolder) -> bool:
    return any(command.name == STOP for command in pending_commands(folder))


def stop_run(folder: RunFolder, patience: float) -> bool:
    """Ask the writer to stop, and wait so many seconds. Returns whether it has gone."""
    send(folder, STOP)
    deadline = time.monotonic() + patience
    while is_being_written(folder):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def set_scheduler(folder: RunFolder, scheduler: str | None) -> None:
    """Move a run that is not live to another cluster, or to none. Its result stays the same."""
    with become_writer(folder):
        folder.write_manifest(folder.manifest(), folder.settings().changed(scheduler=scheduler))


def prepare_resume(folder: RunFolder, generations: int | None = None) -> None:
    """What a new writer does first, ahead of the slow loading during which it may be killed.

    It notes a new total of generations, and drops any stop that was meant for an earlier process.
    """
    if generations is not None:
        if (result := folder.result()) and result["generations"] == generations:
            (folder.path / EXTENSION).unlink(missing_ok=True)
        else:
            write_json(folder.path / EXTENSION, {"generations": generations})
    for command in pending_commands(folder):
        if command.name == STOP:
            command.path.unlink()


def launch(folder: RunFolder, generations: int | None = None) -> subprocess.Popen[bytes]:
    """Start, resume or extend a run in a process that outlives this one and its terminal."""
    with become_writer(folder) as lock, (folder.path / "runner.log").open("ab") as log:
        prepare_resume(folder, generations)
        write_status(folder, Status("starting"))
        # The runner inherits the lock, so at no time does the run seem to have no writer.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "pixrex.runs", folder.path],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
