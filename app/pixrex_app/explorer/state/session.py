"""One run as the user sees it: the generation in view, the chosen pattern, and the controls."""

import math
import time
from bisect import bisect_left
from contextlib import suppress
from operator import is_not
from typing import TYPE_CHECKING, Any, Self

from pixrex.arrays import Array
from pixrex.errors import RunError
from pixrex.evolution.generation import Generation, Member
from pixrex.runs.following import Follower
from pixrex.runs.process.forking import Branch, create_branch
from pixrex.runs.process.remote_control import RemoteControl
from pixrex.runs.store.folder import RunFolder
from pixrex.settings.common import RunSettings
from pixrex.settings.schedule import Change
from pixrex_app.explorer.state.draft import SettingsDraft
from pixrex_app.explorer.state.forks import Trunk
from pixrex_app.views.kinds import AnyRunView, run_view
from pixrex_app.views.matches import Sought, Threshold

if TYPE_CHECKING:
    from pixrex.models.model import Model
    from pixrex_app.views.overlay import Overlay

RATES = (0.5, 1, 2, 3, 5, 10, math.inf)  # generations a second
DEFAULT_RATE = 3
FASTEST_REPLAY = 30
LEADER_SECONDS = 1.5  # for which the fittest pattern stays on show, so that it can be read


class Session:
    """A run that is followed, and steered if it can be written and no one else is at it."""

    def __init__(
        self, folder: RunFolder, remote: RemoteControl | None, watch_only: bool = False
    ) -> None:
        self.run = Follower(folder)
        self.remote = remote
        self.watch_only = watch_only
        self.overlay: Overlay[Any] | None = None  # from a worker, once the matcher is compiled
        self.model: Model | None = None  # likewise, once the run has finished
        self.predictions: Array | None = None  # the model's label for each test row
        self.chosen: Sought | None = None  # None: whichever is fittest
        self.threshold: Threshold | None = None  # None: the run's middle one
        self.past: Generation | None = None  # in view in place of the latest
        self.is_replaying = False
        self._replay_rate: float = DEFAULT_RATE
        self._replayed_at = 0.0
        self._leader: Sought | None = None
        self._leader_since = -math.inf
        self._view = run_view(self.run.settings)
        self._sent: dict[str, str] = {}
        self.trunk = Trunk.of(folder)
        self.draft = SettingsDraft(lambda: self.settings_in_view)
        self.is_forking = False  # whether edits of live settings are kept for a fork
        self._is_catching_up = False  # with the fork, which a new branch reaches at full speed
        self.poll()

    @classmethod
    def start(cls, settings: RunSettings, out: str | None = None) -> Self:
        """Begin a new run."""
        remote = RemoteControl.start(settings, DEFAULT_RATE, out)
        return cls(remote.folder, remote)

    @classmethod
    def branch(cls, trunk: RunFolder, branch: Branch) -> Self:
        """Begin a branch of a run."""
        remote = RemoteControl.begin(create_branch(trunk, branch), DEFAULT_RATE)
        remote.step(branch.shared)
        session = cls(remote.folder, remote)
        session._is_catching_up = True
        return session

    @classmethod
    def launch(cls, folder: RunFolder) -> Self:
        """Open a run that is not live, and set it going at full speed."""
        remote = RemoteControl(folder)
        remote.launch()
        return cls(folder, remote)

    @classmethod
    def attach(cls, folder: RunFolder, *, watch_only: bool = False) -> Self:
        """Open a run that exists. One that is live keeps its speed."""
        session = cls(folder, None, watch_only)
        if session.run.status.is_live:
            with suppress(RunError):
                session.take_remote(math.inf)
        return session

    @property
    def is_steering(self) -> bool:
        """Whether there is a live run that takes this user's commands."""
        return self.remote is not None and self.run.status.is_live

    @property
    def rate(self) -> float:
        return self.remote.rate if self.remote and self.is_steering else self._replay_rate

    @property
    def generation(self) -> Generation | None:
        """The generation in view."""
        return self.past or self.run.latest

    @property
    def moment(self) -> tuple[int, bool]:
        """Changes whenever the population or the bank in view does."""
        is_final = self.run.result is not None and self.past is None
        return self.generation.number if self.generation else -1, is_final

    @property
    def members(self) -> list[Member]:
        """The population in view, fittest first."""
        islands = self.generation.islands if self.generation else ()
        members = (member for island in islands for member in island)
        return sorted(members, key=lambda one: math.inf if one.fitness is None else -one.fitness)

    @property
    def view(self) -> AnyRunView:
        """What has been found: as of the generation in view, or in the model."""
        run, old = self.run, self._view
        sources = run.settings, run.setup, self.generation, None if self.past else run.result
        if any(map(is_not, sources, (old.settings, old.setup, old.generation, old.result))):
            self._view = run_view(*sources)
        return self._view

    @property
    def bank(self) -> tuple[Sought, ...]:
        """Its patterns, best first, or the rules of its card."""
        return self.view.on_show

    @property
    def pattern(self) -> Sought | None:
        """The pattern whose matches are shown."""
        return self.chosen or self._leader

    @property
    def settings_now(self) -> RunSettings:
        """The settings of the next generation, with the changes that are on their way."""
        settings = self.run.settings.at(self.run.curves.upcoming).changed(schedule=())
        for name, value in self._sent.items():
            settings = settings.after(Change(1, name, value))
        return settings

    @property
    def settings_in_view(self) -> RunSettings:
        """Those of the generation after the one in view."""
        if self.past is None:
            return self.settings_now
        return self.run.settings.at(self.past.number + 1).changed(schedule=())

    def check_own_code(self, settings: RunSettings) -> None:
        """Refuse to start a run with a function that only the open run's folder names."""
        stored = set(self.run.settings.own_code().values())
        unnamed = stored.difference(self.remote.named if self.remote else ())
        if taken := unnamed.intersection(settings.own_code().values()):
            raise RunError(
                f"This would run {', '.join(sorted(taken))}, which you have not named. If you "
                "trust it, start the run with the command that Parameters shows."
            )

    def poll(self) -> bool:
        """Catch up with the run, and say whether there is anything new to show."""
        result = self.run.result
        changes = [self.run.poll(), self.trunk and self.trunk.poll()]
        if self._is_catching_up and self.run.status.state == "paused":
            self._is_catching_up = False
            self.take_remote().go_on()
        try:
            changes += [self._advance_replay(), self._follow_leader()]
        except RunError:  # a damaged snapshot
            self.is_replaying = False
        if result is None or result is not self.run.result:
            self.model = self.predictions = None
        return any(changes)

    def take_remote(self, rate: float = DEFAULT_RATE) -> RemoteControl:
        """The run's controls. Raises RunError if this user may only watch."""
        if self.watch_only:
            raise RunError("You opened this run only to watch it.")
        self.remote = self.remote or RemoteControl(self.run.folder, rate)
        return self.remote

    def send(self, name: str, value: str) -> None:
        """Change a live setting, or take an action, from the next generation."""
        if self.run.status.state == "finishing" or not self.run.status.is_live:
            raise RunError("The search is not running. Resume, extend or restart it first.")
        self.take_remote(math.inf).send(name, value)
        if name not in self.run.settings.actions:
            self._sent.pop(name, None)
            self._sent[name] = value

    @property
    def play_verb(self) -> str:
        """What `play_or_pause` would do."""
        if self.is_replaying:
            return "Pause"
        if self.run.status.is_live:
            return "Go on" if self.remote and self.remote.is_holding else "Pause"
        return "Replay" if self.run.result else "Resume"

    def play_or_pause(self) -> None:
        """Pause or go on; resume a run that was cut short; replay one that has finished."""
        verb = self.play_verb
        if self.is_replaying:
            self.is_replaying = False
        elif verb == "Pause":
            self.take_remote(math.inf).pause()
        elif verb == "Go on":
            self.look_at(math.inf)
            self.is_forking = False
            self.take_remote().go_on()
        elif verb == "Resume":
            self.resume()
        elif self.past:
            self.is_replaying, self._replayed_at = True, time.monotonic()
        else:
            self.replay()

    def replay(self) -> None:
        """Show the kept generations in turn, from the first."""
        self.look_at(0)
        self.is_replaying, self._replayed_at = self.past is not None, time.monotonic()

    def resume(self, generations: int | None = None) -> None:
        self.take_remote().launch(generations)
        self.look_at(math.inf)

    def step(self) -> None:
        """Move on by one generation, and wait there."""
        if self.past or not self.run.status.is_live:
            self.scrub(1)
        else:
            self.take_remote(math.inf).step(self.run.curves.upcoming)

    def change_rate(self, steps: int) -> None:
        rate = RATES[min(max(RATES.index(self.rate) + steps, 0), len(RATES) - 1)]
        if self.run.status.is_live:
            self.take_remote(math.inf).set_rate(rate)
        else:
            self._replay_rate = rate

    def scrub(self, steps: int) -> None:
        """Look so many kept generations ahead, or back."""
        self.look_at(self._neighbour(steps))

    def look_at(self, number: float) -> None:
        """Look at the kept generation that is nearest to a number, or follow the latest."""
        self._load(number)
        self.is_replaying, self._leader_since = False, -math.inf
        self._follow_leader()

    def close(self, *, stop: bool = False) -> None:
        """Let go of the run. Unless it is stopped, a live one goes on at full speed."""
        if self.remote:
            if stop:
                self.remote.stop()
            self.remote.close()
            self.remote = None

    def _advance_replay(self) -> bool:
        """Generations are skipped if that is what it takes to keep the pace."""
        rate = min(self._replay_rate, FASTEST_REPLAY)
        steps = int((time.monotonic() - self._replayed_at) * rate) if self.is_replaying else 0
        if steps:
            self._replayed_at += steps / rate
            self._load(self._neighbour(steps))
            self.is_replaying = self.past is not None
        return steps > 0

    def _neighbour(self, steps: int) -> float:
        numbers = self.run.folder.history.snapshot_numbers()
        place = max(0, bisect_left(numbers, self.moment[0]) + steps)
        return numbers[place] if place < len(numbers) else math.inf

    def _load(self, number: float) -> None:
        history, self.past = self.run.folder.history, None
        if number < self.run.curves.upcoming - 1 and (numbers := history.snapshot_numbers()):
            self.past = history.snapshot(min(numbers, key=lambda kept: abs(kept - number)))

    def _follow_leader(self) -> bool:
        if time.monotonic() < self._leader_since + LEADER_SECONDS:
            return False
        before, view = self._leader, self.view
        fittest = next((each for each in self.members if each.fitness is not None), None)
        bred = view.genome(fittest.genome).pattern if fittest else None
        self._leader = view.in_the_lead or bred or next(iter(self.bank), None)
        if self._leader != before:
            self._leader_since = time.monotonic()
        return self._leader != before
