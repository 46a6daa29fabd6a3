"""What a study is, and how one is carried out."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pixrex.arrays import Json
from pixrex.data.splits import Split
from pixrex.errors import RunError, SettingsError
from pixrex.io.loading import load_split
from pixrex.runs.store.folder import source_run, with_absolute_paths
from pixrex.runs.sweeps.batch import (
    MOST_RUNS,
    Batch,
    BatchObserver,
    FinishedTrial,
    Outcome,
    Trial,
    batch_folder,
    digest,
    finished,
)
from pixrex.runs.sweeps.comparison import Comparison, Metric, Observation, failures_of, tabulate
from pixrex.settings.common import RunSettings
from pixrex.settings.kinds import refuse_unused, with_preset


@dataclass(frozen=True)
class Replicate:
    """What a study has to work with for one seed."""

    base: RunSettings
    folder: Path
    points: Sequence[int]  # the levels, features or rows to try; empty for the study's own choice

    @cached_property
    def split(self) -> Split:
        return load_split(self.base)

    def trial(self, labels: Json, /, **values: Any) -> Trial:
        """A run of the base settings with some replaced."""
        return Trial(labels, self.base.changed(**values))


@dataclass(frozen=True)
class Study:
    """An experiment: runs to repeat for each seed, and the figures to take from them."""

    name: str
    question: str
    kind: type[RunSettings]
    defaults: Mapping[str, Any]  # settings, which the user's replace
    varies: Sequence[str]  # settings that are the study's to set
    plan: Callable[[Replicate], Iterator[Trial]]
    read: Callable[
        [Sequence[FinishedTrial]], Iterator[Observation]
    ]  # from one seed's finished runs
    metrics: Sequence[Metric]
    plotted: Sequence[str] = field(kw_only=True)  # keys of measures
    panels: str | None = field(default=None, kw_only=True)  # a label: a plot for each of its values
    has_points: bool = field(default=True, kw_only=True)  # whether the user may choose them
    timed: bool = field(default=False, kw_only=True)

    def run(
        self,
        values: Mapping[str, Any] | None = None,
        *,
        seeds: int = 5,
        points: Sequence[int] = (),
        out: str | os.PathLike[str] | None = None,
        observer: BatchObserver = lambda event: None,
    ) -> Comparison:
        """Carry out the runs that `out` does not hold yet. `values` are settings for all runs."""
        base = self._base(values or {}, points)
        numbers, points = range(base.seed, base.seed + seeds), sorted(set(points))
        identity = base.model_dump(mode="json", exclude={"seed", "jobs", "scheduler"})
        with batch_folder(out, f"study-{self.name}-{digest(identity)}") as path:
            trials = self._trials(base, numbers, path, points, observer)
            refuse_unused(values or (), [trial.settings for trial in trials])
            batch = Batch(path, base.jobs, base.scheduler, observer, self.timed, chosen=bool(out))
            outcomes = batch.run(trials)
            observations = self._observations(outcomes)
            about = {"study": self.name, "data": base.data, "seeds": list(numbers)}
            rows = tabulate(observations, self.metrics)
            comparison = Comparison(path, about, self.metrics, rows, observations, outcomes)
            comparison.save()
        return comparison

    def _base(self, values: Mapping[str, Any], points: Sequence[int]) -> RunSettings:
        if taken := [name for name in self.varies if name in values]:
            raise SettingsError(f"The {self.name} study sets {taken[0]} itself. Leave it out.")
        if flags := sorted(values.keys() & {"seeds", "points"}):
            raise SettingsError(
                f"{flags[0]} is not a setting of the runs. Give it as --{flags[0]}."
            )
        if points and not self.has_points:
            raise SettingsError(f"The {self.name} study has fixed steps. Leave out --points.")
        base = with_preset(self.kind, {**self.defaults, **values})
        if run := source_run(base):
            raise SettingsError(
                f"{base.data} is a run, and a study takes data. That run's: {run.settings().data}"
            )
        return with_absolute_paths(base)

    def _trials(
        self,
        base: RunSettings,
        seeds: range,
        path: Path,
        points: Sequence[int],
        observer: BatchObserver,
    ) -> list[Trial]:
        trials: list[Trial] = []
        for seed in seeds:
            replicate = Replicate(base.changed(seed=seed), path, points)
            if not trials:  # runs on made data cannot tell how the user's data was read
                observer(replicate.split)
            planned = list(self.plan(replicate))
            if (runs := len(planned) * len(seeds)) > MOST_RUNS:
                raise SettingsError(f"That makes {runs:,} runs. The limit is {MOST_RUNS:,}.")
            trials += planned
        return trials

    def _observations(self, outcomes: Sequence[Outcome]) -> list[Observation]:
        by_seed: dict[int, list[FinishedTrial]] = {}
        for run in finished(outcomes):
            by_seed.setdefault(run.trial.settings.seed, []).append(run)
        observations = [observation for runs in by_seed.values() for observation in self.read(runs)]
        if not observations:
            raise RunError(f"No run can be compared. One failed: {failures_of(outcomes)[0].error}")
        return observations
