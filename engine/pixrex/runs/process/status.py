"""What a run is doing, and the lock that makes one process its writer."""

from contextlib import suppress
from typing import BinaryIO, Literal, NamedTuple, get_args

from pixrex.errors import RunError
from pixrex.runs.process import locks
from pixrex.runs.store.folder import WRITER_LOCK, RunFolder
from pixrex.storage import blaming, read_json, write_json

State = Literal[
    "starting", "loading", "compiling", "running", "paused", "finishing",  # while there is a writer
    "finished", "stopped", "failed", "interrupted",
    "damaged",  # only in listings
]  # fmt: skip
_ENDED = ("finished", "stopped", "failed", "interrupted", "damaged")


class Status(NamedTuple):
    """A state, and what there is to add: the step in hand, or the cause of a failure."""

    state: State
    message: str = ""

    @property
    def is_live(self) -> bool:
        return self.state not in _ENDED


def read_status(folder: RunFolder) -> Status:
    """The run's status. One whose writer vanished without a word is interrupted."""
    has_writer, status = is_being_written(folder), _last_written(folder)
    if not has_writer and folder.is_finished():
        return Status("finished", status.message if status.state == "failed" else "")
    if has_writer or status.state in ("stopped", "failed"):
        return status
    return Status("interrupted", "Its process was interrupted or killed, or its disk filled up.")


def is_being_written(folder: RunFolder) -> bool:
    """Whether some process is the run's writer."""
    with blaming(folder.path / WRITER_LOCK):
        return locks.is_held(folder.path / WRITER_LOCK)


def write_status(folder: RunFolder, status: Status) -> None:
    write_json(folder.path / "status.json", status._asdict(), durable=False)


def become_writer(folder: RunFolder) -> BinaryIO:
    """Take the right to write, which lasts until the returned file is closed."""
    try:
        lock = locks.acquire(folder.path / WRITER_LOCK)
    except OSError as error:
        raise RunError(
            f"{folder.path} cannot be written: {error.strerror}. Work on a copy of the folder."
        ) from error
    if lock is None:
        raise RunError(
            f"{folder.path} is being written by another process. Watch it with pixrex explore, "
            "or end it with pixrex stop."
        )
    return lock


def _last_written(folder: RunFolder) -> Status:
    """Nothing rests on this file, so one that is absent or damaged is as good as new."""
    with suppress(RunError, TypeError):
        status = Status(**read_json(folder.path / "status.json"))
        if status.state in get_args(State):
            return status
    return Status("starting")
