"""A batch's figures as a table of means over seeds, with intervals."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pixrex.arrays import Json
from pixrex.csv_text import csv_cells, csv_line
from pixrex.models.evaluation import wilson_interval
from pixrex.runs.sweeps.batch import FinishedTrial, Outcome, finished
from pixrex.storage import replacing, write_json

# "points" is a difference of two shares. A "rate" is how often something happened, as 0 or 1.
Unit = Literal["share", "points", "rate", "count", "seconds"]


class Metric(NamedTuple):
    """A column of figures."""

    key: str
    heading: str
    unit: Unit


class Observation(NamedTuple):
    """One seed's figures for a row. A figure that does not apply is None, or left out."""

    labels: Mapping[str, Any]
    seed: int
    run: str
    figures: Mapping[str, float | None]


class Estimate(NamedTuple):
    """A mean and its 95% interval, which takes two seeds."""

    mean: float
    low: float | None
    high: float | None


class Row(NamedTuple):
    """The observations that have the same labels."""

    labels: Mapping[str, Any]
    seeds: int
    estimates: Mapping[str, Estimate | None]


class Failure(NamedTuple):
    """A run that has no result, and why."""

    run: str
    error: str


@dataclass(frozen=True)
class Comparison:
    """What a sweep or a study found."""

    folder: Path
    about: Json  # what was run
    metrics: Sequence[Metric]
    rows: Sequence[Row]
    observations: Sequence[Observation]
    outcomes: Sequence[Outcome]

    @property
    def failures(self) -> list[Failure]:
        return failures_of(self.outcomes)

    @property
    def notes(self) -> list[str]:
        """What the runs noticed about their data, such as test rows that are training rows too."""
        notes = (note for run in finished(self.outcomes) for note in run.result.notes)
        return list(dict.fromkeys(notes))

    def as_json(self) -> Json:
        return {
            "folder": str(self.folder),
            **self.about,
            "rows": [_flat(row) for row in self.rows],
            "runs": self._runs(),
            "failures": [failure._asdict() for failure in self.failures],
            "notes": self.notes,
        }

    def as_csv(self) -> bytes:
        return _csv([_flat(row) for row in self.rows])

    def save(self) -> None:
        """Put the table and each run's figures beside the runs."""
        write_json(self.folder / "results.json", self.as_json(), indent=1)
        for name, table in ("results.csv", self.as_csv()), ("runs.csv", _csv(self._runs())):
            with replacing(self.folder / name) as file:
                file.write(table)

    def _runs(self) -> list[Json]:
        return [
            {**observation.labels, "seed": observation.seed}
            | {metric.key: observation.figures.get(metric.key) for metric in self.metrics}
            | {"run": observation.run}
            for observation in self.observations
        ]


def observation_of(run: FinishedTrial, **figures: float | None) -> Observation:
    """The figures of a run's result by their JSON keys, and some more."""
    labels, seed = run.trial.labels, run.trial.settings.seed
    return Observation(labels, seed, str(run.folder.path), run.result.as_json() | figures)


def failures_of(outcomes: Iterable[Outcome]) -> list[Failure]:
    return [Failure(each.trial.name, each.error) for each in outcomes if not each.result]


def tabulate(observations: Iterable[Observation], metrics: Sequence[Metric]) -> list[Row]:
    """A row for each set of labels, in the order in which they first appear."""
    groups: dict[str, list[Observation]] = {}
    for observation in observations:
        groups.setdefault(repr(observation.labels), []).append(observation)
    return [
        Row(
            group[0].labels,
            len(group),
            {
                key: estimate([observation.figures.get(key) for observation in group], unit)
                for key, _, unit in metrics
            },
        )
        for group in groups.values()
    ]


def estimate(figures: Iterable[float | None], unit: Unit) -> Estimate | None:
    """The mean with Student's interval, or for a rate with Wilson's; None of no figures."""
    from scipy.special import stdtrit

    values = [float(figure) for figure in figures if figure is not None]
    if not values:
        return None
    mean, count = statistics.mean(values), len(values)
    if count == 1:
        return Estimate(mean, None, None)
    if unit == "rate":
        return Estimate(mean, *wilson_interval(mean, count))
    reach = float(stdtrit(count - 1, 0.975)) * statistics.stdev(values) / math.sqrt(count)
    return Estimate(mean, mean - reach, mean + reach)


def _flat(row: Row) -> Json:
    flat = {**row.labels, "seeds": row.seeds}
    for key, found in row.estimates.items():
        flat |= zip((key, f"{key}_low", f"{key}_high"), found or (None,) * 3, strict=True)
    return flat


def _csv(records: Sequence[Json]) -> bytes:
    lines = [records[0], *([record[key] for key in records[0]] for record in records)]
    return b"".join(csv_line(csv_cells(*cells)) for cells in lines)
