"""What a run is doing, and the lock that makes one process its writer."""

from typing import BinaryIO, Literal, NamedTuple

from pixrex.errors import RunError
from pixrex.runs import locks
from pixrex.runs.folder import RESULT, RunFolder
from pixrex.storage import blaming, read_json, write_json

State = Literal[
    "starting", "loading", "compiling", "running", "paused", "finishing",  # while there is a writer
    "finished", "stopped", "failed", "interrupted",
]  # fmt: skip
_ENDED = ("finished", "stopped", "failed", "interrupted")


class Status(NamedTuple):
    """A state, and what there is to add: the step in hand, or the cause of a failure."""

    state: State
    message: str = ""

    @property
    def is_live(self) -> bool:
        return self.state not in _ENDED


def read_status(folder: RunFolder) -> Status:
    """The run's status. One whose writer vanished without a word is interrupted."""
    path = folder.path / "status.json"
    has_writer = locks.is_held(folder.path / "writer.lock")
    if not has_writer and (folder.path / RESULT).exists():
        return Status("finished")
    with blaming(path):
        status = Status(**read_json(path)) if path.exists() else Status("starting")
    if has_writer or status.state in ("stopped", "failed"):
        return status
    return Status("interrupted", "Its process was killed, or its disk filled up.")


def write_status(folder: RunFolder, status: Status) -> None:
    write_json(folder.path / "status.json", status._asdict(), durable=False)


def become_writer(folder: RunFolder) -> BinaryIO:
    """Take the right to write, which lasts until the returned file is closed."""
    try:
        lock = locks.acquire(folder.path / "writer.lock")
    except OSError as error:
        raise RunError(f"{folder.path} cannot be written: {error.strerror}.") from error
    if lock is None:
        raise RunError(
            f"{folder.path} is being written by another process. Watch it with pixrex explore, "
            "or end it with pixrex stop."
        )
    return lock
