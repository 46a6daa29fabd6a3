"""What happened in each generation: a short record of all, and a snapshot of some."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pixrex.arrays import Json
from pixrex.evolution.generation import Generation, Member, Statistics
from pixrex.storage import blaming, write_json

RECENT_SNAPSHOTS = 100
OLDER_SNAPSHOTS = 128  # at most, evenly spaced


class Record(NamedTuple):
    """One line of the history."""

    generation: int
    planned: int  # the number of the last generation, as things stood
    seconds: float  # of work so far
    evaluations: int
    best: float | None
    median: float | None
    diversity: float
    validation: float | None  # accuracy on the validation rows, where it was measured
    validation_baseline: float | None  # the same for raw pixels, or for all columns
    changes: list[str]  # that took effect in this generation, as NAME=VALUE


@dataclass(frozen=True)
class History:
    """The history of a run folder."""

    run: Path

    @property
    def _log(self) -> Path:
        return self.run / "history.jsonl"

    @property
    def _snapshots(self) -> Path:
        return self.run / "generations"

    def records(self) -> list[Record]:
        return self.records_from(0)[0]

    def records_from(self, offset: int) -> tuple[list[Record], int]:
        """The complete records after a byte offset, and the offset at which to go on."""
        if not self._log.exists():
            return [], 0
        with blaming(self._log), self._log.open("rb") as file:
            file.seek(offset)
            complete, newline, _ = file.read().rpartition(b"\n")
            records = [Record(**json.loads(line)) for line in complete.splitlines()]
        return records, offset + len(complete + newline)

    def size(self) -> int:
        """The history's length in bytes."""
        return self._log.stat().st_size if self._log.exists() else 0

    def snapshot_numbers(self) -> list[int]:
        """The generations that have a snapshot, in order."""
        return sorted(int(path.stem) for path in self._snapshots.glob("[0-9]*.json"))

    def snapshot(self, number: int) -> Generation | None:
        """A generation in full, if it is still kept."""
        path = self._snapshot_path(number)
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        with blaming(path):
            return _decode(json.loads(content))

    def append(self, record: Record, snapshot: Generation) -> None:
        """Add a generation, and thin out the snapshots so that their number stays bounded."""
        self._snapshots.mkdir(exist_ok=True)
        write_json(self._snapshot_path(snapshot.number), vars(snapshot), durable=False)
        with self._log.open("a") as file:
            file.write(json.dumps(record._asdict()) + "\n")
        older = snapshot.number - RECENT_SNAPSHOTS
        if older > OLDER_SNAPSHOTS:
            stride = 2 ** (older // OLDER_SNAPSHOTS).bit_length()
            for number in self.snapshot_numbers():
                if number <= older and number % stride:
                    self._snapshot_path(number).unlink()

    def cut_back(self, upcoming: int) -> None:
        """Forget a generation and all after it, as well as any line that was left unfinished."""
        if self._log.exists():
            lines = self._log.read_bytes().split(b"\n")[:-1]
            os.truncate(self._log, sum(len(line) + 1 for line in lines[:upcoming]))
        for number in self.snapshot_numbers():
            if number >= upcoming:
                self._snapshot_path(number).unlink()

    def _snapshot_path(self, number: int) -> Path:
        return self._snapshots / f"{number:06}.json"


def _decode(stored: Json) -> Generation:
    fields: dict[str, Any] = {
        "statistics": Statistics(*stored["statistics"]),
        "island_statistics": tuple(Statistics(*each) for each in stored["island_statistics"]),
        "islands": tuple(tuple(Member(*each) for each in island) for island in stored["islands"]),
    }
    return Generation(**stored | fields)
