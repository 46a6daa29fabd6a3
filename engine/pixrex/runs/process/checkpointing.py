"""A search as part of a run: with its history, checkpoints, commands, pace and time limit."""

import time
from collections.abc import Callable

from pixrex.errors import PixrexError, SettingsError
from pixrex.runs.process.commands import STOP, Command, Stopped, pending_commands
from pixrex.runs.process.pace import read_pace
from pixrex.runs.process.status import Status
from pixrex.runs.store.folder import CHECKPOINT, EXTENSION, RESULT, RunFolder
from pixrex.runs.store.history import Record
from pixrex.runs.store.pedigree import Pedigree
from pixrex.settings.common import RunSettings
from pixrex.settings.kinds import untimed
from pixrex.settings.schedule import FINISH, Change
from pixrex.storage import blaming, write_document
from pixrex.training.recipe import Recipe

CHECKPOINT_SECONDS = 0.5
CHECKPOINT_SHARE = 0.05  # of the time, at most, which matters for huge populations
POLL_SECONDS = 0.02
TIME_LIMIT = "time limit"
# These act between generations. Any other change acts only if its generation is bred.
_STOP_RULES = ("generations", "stagnation", "time_limit", FINISH)


class CheckpointedSearch:
    """Takes a search from the run's checkpoint to its end."""

    def __init__(
        self, folder: RunFolder, recipe: Recipe, announce: Callable[[Status | Record], None]
    ) -> None:
        self.clock = WorkClock()
        self.evaluations = 0
        self._folder, self._recipe, self._announce = folder, recipe, announce
        self._search = recipe.search
        self._manifest, self._settings = folder.manifest(), folder.settings()
        self._refusal = ""  # why the latest command was not applied
        self._save_at = 0.0
        self._kept: list[str] = []  # the names in the result so far
        if (checkpoint := folder.checkpoint()) is not None:
            with blaming(folder.path / CHECKPOINT):
                self._search.restore(checkpoint["search"])
                self.clock.set(checkpoint["seconds"])
                self.evaluations = checkpoint["evaluations"]
                self._kept = checkpoint.get("kept", [])
        folder.history.cut_back(self._search.upcoming)
        self._pedigree = Pedigree(folder.history)
        self._pedigree.cut_back(self._search.upcoming)

    def run(self) -> None:
        """Breed until a stop rule holds."""
        if (generations := self._folder.extension()) is not None:
            self._extend(generations)
        began = 0.0
        while True:
            if self._search.upcoming:
                self._wait_for_turn(began)
                self._check_time()
            if self._search.stop_reason is not None:
                break
            self._announce(Status("running", self._refusal))
            began = time.monotonic()
            self._advance()
            if time.monotonic() >= self._save_at:
                self._save()
        self._save()

    def _extend(self, generations: int) -> None:
        """Aim for a new total. If the search has ended, the other stop rules are lifted."""
        upcoming, settings = max(1, self._search.upcoming), self._settings
        if generations < upcoming - 1:
            raise SettingsError(
                f"The run has bred {upcoming - 1} generations already. Ask for a larger total."
            )
        is_new = settings.at(upcoming).generations != generations
        changes = [Change(upcoming, "generations", str(generations))] if is_new else []
        if self._search.stop_reason is not None:
            settings = untimed(settings)
            if settings.at(upcoming).stagnation:
                changes.append(Change(upcoming, "stagnation", ""))
        kept = [change for change in settings.schedule if change.name != FINISH]
        (self._folder.path / RESULT).unlink(missing_ok=True)
        self._replan(settings.changed(schedule=(*kept, *changes)))
        (self._folder.path / EXTENSION).unlink()

    def _advance(self) -> None:
        generation = self._search.step()
        due = [each for each in self._settings.schedule if each.generation == generation.number]
        self.evaluations = generation.evaluations
        record = Record(
            generation.number,
            generation.planned,
            round(self.clock.seconds, 3),
            generation.evaluations,
            *generation.statistics,
            *self._recipe.validate(generation),
            [f"{change.name}={change.value}" for change in due],
        )
        before, self._kept = self._kept, self._recipe.setup.findings(generation.details).kept
        self._pedigree.note(generation, keeps_something_new=not set(self._kept) <= set(before))
        self._folder.history.append(record, generation)
        self._announce(record)

    def _wait_for_turn(self, last_began: float) -> None:
        """Take commands until the pace allows the next generation."""
        while True:
            for command in pending_commands(self._folder):
                self._take(command)
            interval, hold_at = read_pace(self._folder)
            is_due = time.monotonic() >= last_began + interval
            if hold_at is not None and hold_at <= self._search.upcoming:
                self._announce(Status("paused", self._refusal))
            elif hold_at is not None or is_due or self._search.stop_reason is not None:
                return
            self.clock.sleep(POLL_SECONDS)

    def _take(self, command: Command) -> None:
        if command.name == STOP:
            self._save()
            raise Stopped
        # A command that the manifest names was taken already, just before a crash.
        if command.path.name != self._manifest.get("last_command"):
            self._manifest["last_command"] = command.path.name
            try:
                self._schedule(command.name, command.value)
                self._refusal = ""
            except PixrexError as error:
                self._refusal = f"Not applied: {error}"
                self._announce(Status("running", self._refusal))
        command.path.unlink(missing_ok=True)

    def _check_time(self) -> None:
        """A time limit goes into the schedule as it falls. In a replay, the schedule has it."""
        limit = self._settings.at(self._search.upcoming).time_limit
        if limit is None or self.clock.seconds < limit or self._search.stop_reason is not None:
            return
        if all(change[1:] != (FINISH, TIME_LIMIT) for change in self._settings.schedule):
            self._schedule(FINISH, TIME_LIMIT)

    def _schedule(self, name: str, value: str) -> None:
        """A change is recorded only if it will act, so a finish waits for those before it."""
        upcoming, schedule = self._search.upcoming, self._settings.schedule
        if name not in _STOP_RULES and self._search.stop_reason is not None:
            raise SettingsError(f"{name} came after the last generation. Extend the run first.")
        waits = name == FINISH and any(
            each.generation == upcoming and each.name not in _STOP_RULES for each in schedule
        )
        change = Change(upcoming + waits, name, value)
        self._recipe.check(change)
        self._replan(self._settings.changed(schedule=(*schedule, change)))

    def _replan(self, settings: RunSettings) -> None:
        """The checkpoint comes first, so that a command that is taken again falls where it did."""
        self._save()
        self._folder.write_manifest(self._manifest, settings)
        self._settings = settings
        self._search.reschedule(settings.schedule)

    def _save(self) -> None:
        if not self._search.upcoming:
            return
        began = time.monotonic()
        self._folder.history.sync()
        tally = {"seconds": self.clock.seconds, "evaluations": self.evaluations, "kept": self._kept}
        write_document(self._folder.path / CHECKPOINT, tally | {"search": self._search.state()})
        cost = time.monotonic() - began
        self._save_at = began + max(CHECKPOINT_SECONDS, cost / CHECKPOINT_SHARE)


class WorkClock:
    """Seconds spent on the run, over all its processes, not counting waits."""

    def __init__(self) -> None:
        self._zero = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

    def set(self, seconds: float) -> None:
        self._zero = time.monotonic() - seconds

    def sleep(self, seconds: float) -> None:
        before = self.seconds
        time.sleep(seconds)
        self.set(before)
