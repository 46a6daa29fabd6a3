"""A grid of settings by seeds, ranked by validation accuracy."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

from pixrex.arrays import Json
from pixrex.data.splits import MIN_VALIDATION_ROWS, Split
from pixrex.errors import DataError, SettingsError
from pixrex.runs.store.folder import source_run, with_absolute_paths
from pixrex.runs.sweeps.batch import (
    MOST_RUNS,
    Batch,
    BatchObserver,
    Trial,
    batch_folder,
    digest,
    finished,
)
from pixrex.runs.sweeps.comparison import (
    Comparison,
    Failure,
    Metric,
    Row,
    observation_of,
    tabulate,
)
from pixrex.settings.common import FILE_SETTINGS, DataSettings, RunSettings
from pixrex.settings.kinds import (
    KINDS,
    data_beside,
    kind_for,
    read_toml,
    refuse_unused,
    settings_class,
    with_preset,
)

DEFAULT_SEEDS = 3
_METRICS = (
    Metric("validation_accuracy", "validation", "share"),
    Metric("test_accuracy", "test", "share"),
    Metric("n_kept", "features", "count"),
    Metric("seconds", "seconds", "seconds"),
)
_NOT_IN_A_GRID = ("seed", "seeds", "kind", "jobs", "scheduler")


@dataclass(frozen=True)
class Sweep:
    """Every combination of the grid's values, on top of the fixed ones, for each seed."""

    path: Path
    kind: type[RunSettings]
    fixed: Mapping[str, Any]
    grid: Mapping[str, Sequence[Any]]
    seeds: Sequence[int]

    @classmethod
    def read(cls, path: str | os.PathLike[str], **overrides: Any) -> Self:
        """A sweep from a TOML file. `overrides` replace its values above the grid."""
        path = Path(path)
        fixed = read_toml(path) | overrides
        kind = settings_class(str(fixed.pop("kind", "evolve")))
        grid = _read_grid(fixed.pop("grid", None), path)
        first = DataSettings.checked({"seed": fixed.pop("seed", 0)}).seed
        seeds = _read_seeds(fixed.pop("seeds", DEFAULT_SEEDS), first)
        kind = kind_for(kind, fixed | grid)
        _check_places(kind, fixed, grid)
        runs = len(seeds) * math.prod(map(len, grid.values()))
        if runs > MOST_RUNS:
            raise SettingsError(f"{path} asks for {runs:,} runs. The limit is {MOST_RUNS:,}.")
        return cls(path, kind, fixed, grid, seeds)

    def plan(self) -> tuple[list[Trial], list[Failure]]:
        """The runs, and the combinations that the settings refuse.

        A value that is refused in every combination is a mistake, and is raised.
        """
        trials: list[Trial] = []
        refused: list[tuple[Json, SettingsError]] = []
        for values in product(*self.grid.values()):
            labels = dict(zip(self.grid, values, strict=True))
            try:
                settings = self._settings(labels)
                trials += [Trial(labels, settings.changed(seed=seed)) for seed in self.seeds]
            except SettingsError as error:
                refused.append((labels, error))
        used = {repr(item) for trial in trials for item in trial.labels.items()}
        for labels, cause in refused:
            if not used.issuperset(map(repr, labels.items())):
                raise cause
        refuse_unused([*self.fixed, *self.grid], [trial.settings for trial in trials])
        return trials, [Failure(_written(labels), str(cause)) for labels, cause in refused]

    def run(
        self,
        out: str | os.PathLike[str] | None = None,
        observer: BatchObserver = lambda event: None,
    ) -> Comparison:
        """Carry out the runs that `out` does not hold yet, and rank the combinations."""
        trials, refused = self.plan()
        first = trials[0].settings
        with batch_folder(out, self._name_at_home(first)) as path:
            batch = Batch(
                path,
                first.jobs,
                first.scheduler,
                observer,
                check=_check_validation,
                chosen=bool(out),
            )
            outcomes = batch.run(trials)
            observations = [
                observation_of(run, n_kept=len(run.result.findings.kept))
                for run in finished(outcomes)
            ]
            rows = sorted(tabulate(observations, _METRICS), key=_rank, reverse=True)
            about = {
                "kind": self.kind.kind,
                "seeds": list(self.seeds),
                "best": rows[0].labels,
                "skipped": [{"settings": written, "error": cause} for written, cause in refused],
            }
            comparison = Comparison(path, about, _METRICS, rows, observations, outcomes)
            comparison.save()
        return comparison

    def _settings(self, labels: Json) -> RunSettings:
        """A combination's settings, with validation rows even where a single run has none."""
        given = {**self.fixed, **data_beside(self.path, labels)}
        settings = with_preset(self.kind, given)
        if settings.validation_share or source_run(settings):
            return settings
        if "validation_share" in given:
            raise SettingsError("A sweep ranks by validation rows. Set validation_share above 0.")
        return settings.changed(validation_share=DataSettings().validation_share)

    def _name_at_home(self, first: RunSettings) -> str:
        """The same for a sweep that only gains seeds or values, so that it goes on."""
        located = with_absolute_paths(first)
        files = {name: getattr(located, name) for name in FILE_SETTINGS if name in self.fixed}
        fixed = {name: value for name, value in self.fixed.items() if name not in _NOT_IN_A_GRID}
        place = self.path.resolve() if self.grid.keys() & set(FILE_SETTINGS) else None
        return f"sweep-{self.path.stem}-{digest([first.kind, fixed | files, [*self.grid], place])}"


def _read_grid(written: Any, path: Path) -> dict[str, list[Any]]:
    if not isinstance(written, dict) or not written:
        raise SettingsError(
            f"{path} has no grid. End it with a line [grid], and under that the values to try, "
            "such as population = [50, 100]."
        )
    grid = {}
    for key, values in written.items():
        name = key.replace("-", "_")
        if name in grid:
            raise SettingsError(f"{name} is in the grid twice. Give all its values in one list.")
        if name in _NOT_IN_A_GRID:
            proper = "seeds" if name == "seed" else name
            raise SettingsError(f"{name} cannot be in the grid. Put {proper} above [grid].")
        if not isinstance(values, list) or not values:
            raise SettingsError(
                f"{key} is in the grid, so it needs a list of values. Or move it above [grid]."
            )
        grid[name] = list({str(value): value for value in values}.values())
    return grid


def _check_places(kind: type[RunSettings], fixed: Json, grid: Json) -> None:
    """Catch a forgotten `kind`, and values to try that stand above the grid."""
    declared = kind.declarations()
    flags = [setting.flag for setting in declared.values()]
    for other, name in product(KINDS.values(), (*fixed, *grid)):
        if name in other.declarations() and name not in declared and f"--{name}" not in flags:
            raise SettingsError(
                f"{name} is not a setting of {kind.kind} runs. Leave it out, or begin the file "
                f'with kind = "{other.kind}".'
            )
    for name in fixed.keys() & declared.keys() - {"shape"}:
        if isinstance(fixed[name], list) and not declared[name].repeated:
            raise SettingsError(f"{name} takes one value. To try several, move it under [grid].")


def _read_seeds(written: Any, first: int) -> Sequence[int]:
    if type(written) is int and written > 0:
        return range(first, first + written)
    if isinstance(written, list) and written and all(type(seed) is int for seed in written):
        return [DataSettings.checked({"seed": seed}).seed for seed in dict.fromkeys(written)]
    raise SettingsError(
        f"seeds cannot be {written!r}. It must be how many, such as 3, or a list, such as [0, 1]."
    )


def _check_validation(split: Split) -> None:
    if not split.validation.any():
        grouped = "" if split.train.groups is None else ", in whole groups"
        raise DataError(
            f"A sweep ranks by validation rows, and needs at least {MIN_VALIDATION_ROWS}{grouped}. "
            f"{split.train.name} has {len(split.train):,} training rows to take them from. "
            "Raise validation_share, or add rows."
        )


def _rank(row: Row) -> tuple[int, float]:
    """Means over fewer seeds are of other splits, so they rank below the complete ones."""
    validation = row.estimates["validation_accuracy"]
    return row.seeds, round(validation.mean, 12) if validation else 0


def _written(labels: Json) -> str:
    return ", ".join(f"{name} = {value}" for name, value in labels.items())
