"""How fast a run may go. The explorer sets it, for as long as it holds a lock."""

from typing import NamedTuple

from pixrex.errors import RunError
from pixrex.runs.process import locks
from pixrex.runs.store.folder import RunFolder
from pixrex.storage import read_json, write_json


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
