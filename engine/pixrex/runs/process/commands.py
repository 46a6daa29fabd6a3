"""Commands: files by which other processes ask a run to change or to stop."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pixrex.errors import RunError
from pixrex.runs.process.status import is_being_written
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.kinds import refuse_unused
from pixrex.settings.schedule import Change
from pixrex.storage import blaming, write_json

STOP = "stop"  # end the process; unlike the action "finish", this leaves the run to be resumed


class Stopped(KeyboardInterrupt):
    """The run was told to stop. It can be resumed."""


class Command(NamedTuple):
    """A request that waits for the next generation."""

    path: Path
    name: str
    value: str


def send(folder: RunFolder, name: str, value: str = "") -> None:
    """Ask for STOP, an action, or a live setting's new value, written as after its flag."""
    if name != STOP:
        settings = folder.settings().at(float("inf")).after(Change(1, name, value))
        refuse_unused([name], [settings.changed(schedule=())])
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
