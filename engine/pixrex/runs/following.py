"""Following a run as it is written, in bounded memory and without write access."""

from pixrex.data.splits import Split
from pixrex.errors import RunError
from pixrex.evolution.generation import Generation
from pixrex.runs.process.status import Status, read_status
from pixrex.runs.store.folder import MANIFEST, RunFolder
from pixrex.runs.store.history import Record
from pixrex.runs.store.result import Result
from pixrex.storage import blaming
from pixrex.training.findings import Setup

MOST_POINTS = 512


class Curves:
    """A history thinned to evenly spaced records, which always ends with the latest."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.changes: list[tuple[int, str]] = []  # every one, with its generation
        self.validated: Record | None = None  # the latest with a validation score
        self._stride = 1

    @property
    def upcoming(self) -> int:
        """The number of the generation that is to come next."""
        return self.records[-1].generation + 1 if self.records else 0

    def add(self, record: Record) -> None:
        if record.validation is not None:
            self.validated = record
        elif self._stride > 1 and (last := self.validated):  # its own record may be thinned out
            record = record._replace(
                validation=last.validation, validation_baseline=last.validation_baseline
            )
        if self.records and self.records[-1].generation % self._stride:
            self.records.pop()
        if len(self.records) >= MOST_POINTS:
            self._stride *= 2
            self.records = [kept for kept in self.records if not kept.generation % self._stride]
        self.records.append(record)
        self.changes += [(record.generation, change) for change in record.changes]


class Follower:
    """What is known of a run, as of the last `poll`."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.settings = folder.settings()
        self.status = Status("starting")
        self.curves = Curves()
        self.latest: Generation | None = None
        self.split: Split | None = None
        self.setup: Setup | None = None
        self.result: Result | None = None
        self._offset = 0
        self._manifest_stamp = (0, 0)

    def poll(self) -> bool:
        """Catch up, and say whether anything is new. A folder that cannot be read has failed."""
        before = self._summary()
        try:
            self._read()
        except RunError as error:
            self.status = Status("failed", str(error))
        return self._summary() != before

    def _summary(self) -> tuple[object, ...]:
        loaded = self.split is None, self.setup is None, self.latest is None
        return self.status, self._offset, self._manifest_stamp, loaded

    def _read(self) -> None:
        # The status comes first, so that all that led up to it is read along with it.
        status = read_status(self.folder)
        self._read_settings()
        self.setup = self.setup or self.folder.setup()
        self.split = self.split or self.folder.split()
        self._read_history()
        self.result = (self.result or self.folder.result()) if status.state == "finished" else None
        self.status = status

    def _read_settings(self) -> None:
        with blaming(self.folder.path / MANIFEST):
            facts = (self.folder.path / MANIFEST).stat()
        if (stamp := (facts.st_mtime_ns, facts.st_size)) != self._manifest_stamp:
            self.settings, self._manifest_stamp = self.folder.settings(), stamp

    def _read_history(self) -> None:
        history = self.folder.history
        if history.size() == self._offset:
            return
        self.result = None  # of before an extension
        if not self._continue_history():
            self.curves, self._offset = Curves(), 0
            self._continue_history()
        self.latest = history.snapshot(self.curves.upcoming - 1) or self.latest

    def _continue_history(self) -> bool:
        """Read on from the last place. False if a resume has cut the history back since."""
        try:
            records, offset = self.folder.history.records_from(self._offset)
        except RunError:
            if not self._offset:
                raise
            return False
        in_step = not records or records[0].generation == self.curves.upcoming
        if not in_step or offset > self.folder.history.size():
            return False
        for record in records:
            self.curves.add(record)
        self._offset = offset
        return True
