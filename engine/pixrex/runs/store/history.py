"""What happened in each generation: a short record of all, and a snapshot of some."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pixrex.arrays import Json
from pixrex.evolution.generation import Generation, Member, Statistics
from pixrex.evolution.lineage import Entrant
from pixrex.storage import blaming, parse_document, write_document

RECENT_SNAPSHOTS = 100
OLDER_SNAPSHOTS = 128  # at most, evenly spaced
THINNING_INTERVAL = 16  # generations
_TAIL_BYTES = 2**16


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

    def latest(self) -> Record | None:
        """The last complete record, found without reading the others."""
        with blaming(self._log), suppress(FileNotFoundError), self._log.open("rb") as file:
            if start := max(0, self.size() - _TAIL_BYTES):
                file.seek(start)
                file.readline()
            if lines := file.read().split(b"\n")[:-1]:
                return Record(**json.loads(lines[-1]))
        return None

    def size(self) -> int:
        """The history's length in bytes."""
        return self._log.stat().st_size if self._log.exists() else 0

    def snapshot_numbers(self) -> list[int]:
        """The generations that have a snapshot, in order."""
        stems = (path.stem for path in self._snapshots.glob("*.json"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def snapshot(self, number: int) -> Generation | None:
        """A generation in full, if it is still kept."""
        path = self._snapshot_path(number)
        with blaming(path), suppress(FileNotFoundError):
            if content := path.read_bytes():  # a power cut can leave it empty
                return _decode(parse_document(path, "snapshot", content))
        return None

    def append(self, record: Record, snapshot: Generation) -> None:
        """Add a generation, and thin out the snapshots so that their number stays bounded."""
        self._snapshots.mkdir(exist_ok=True)
        write_document(self._snapshot_path(snapshot.number), vars(snapshot), durable=False)
        with self._log.open("a") as file:
            file.write(json.dumps(record._asdict()) + "\n")
        older = snapshot.number - RECENT_SNAPSHOTS
        if older >= OLDER_SNAPSHOTS and snapshot.number % THINNING_INTERVAL == 0:
            stride = 2 ** (older // OLDER_SNAPSHOTS).bit_length()
            for number in self.snapshot_numbers():
                if number <= older and number % stride:
                    self._snapshot_path(number).unlink()

    def sync(self) -> None:
        """Wait for the disk, so that after a power cut the history reaches the checkpoint."""
        with self._log.open("ab") as file:
            os.fsync(file.fileno())

    def cut_back(self, upcoming: int) -> None:
        """Forget a generation and all after it, as well as any line that was left unfinished."""
        if self._log.exists():
            os.truncate(self._log, self._bytes_before(upcoming))
        for number in self.snapshot_numbers():
            if number >= upcoming:
                self._snapshot_path(number).unlink()

    def _bytes_before(self, upcoming: int) -> int:
        length = 0
        with blaming(self._log), self._log.open("rb") as file:
            for line in file:
                if not line.endswith(b"\n"):
                    break
                generation = Record(**json.loads(line)).generation
                length += len(line) if generation < upcoming else 0
                if generation >= upcoming - 1:
                    break
        return length

    def _snapshot_path(self, number: int) -> Path:
        return self._snapshots / f"{number:06}.json"


def _decode(stored: Json) -> Generation:
    fields: dict[str, Any] = {
        "statistics": Statistics(*stored["statistics"]),
        "island_statistics": tuple(Statistics(*each) for each in stored["island_statistics"]),
        "islands": tuple(tuple(map(Member.read, island)) for island in stored["islands"]),
        "entrants": tuple(map(Entrant.read, stored.get("entrants", ()))),
    }
    return Generation(**stored | fields)
