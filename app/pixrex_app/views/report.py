"""All that a report says about a run, whatever form it takes."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.errors import RunError
from pixrex.runs.process.status import read_status
from pixrex.runs.store.folder import PREDICTIONS, RESULT, SETUP, RunFolder
from pixrex.selection.packing import unpack_weights
from pixrex.settings.kinds import as_command, untimed
from pixrex.storage import blaming
from pixrex_app.views.curves import Curve, Series
from pixrex_app.views.matches import mark


class Example(NamedTuple):
    """A training image with one pattern's matches marked."""

    label: str
    codes: Integers  # as `grids` draws them
    matches: int


class Report:
    """A run as it stands. Until it has finished, there is no test figure."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.status = read_status(folder)
        self.settings = folder.settings()
        result = folder.result()
        self.result = None if result is None else result.as_json()
        self.records = folder.history.records()
        self.split = folder.split()

    @property
    def title(self) -> str:
        """What kind of run this is, and on what."""
        doing = "Regex search" if self.settings.kind == "evolve" else "Feature selection"
        return f"{doing} on {self.settings.data}, seed {self.settings.seed}"

    @property
    def how_far(self) -> str:
        """How far an unfinished run has come, and what to do about it."""
        state, message = self.status
        reached = "before its first generation"
        if self.records:
            reached = f"at generation {self.records[-1].generation} of {self.records[-1].planned}"
        advice = "" if self.status.is_live else f"To finish it: {self.folder.command('resume')}"
        return " ".join(filter(None, [f"{state.capitalize()}, {reached}.", message, advice]))

    @property
    def command(self) -> str:
        """The command that replays the run."""
        return as_command(untimed(self.settings) if self.result else self.settings)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.split.notes if self.split else ()

    @cached_property
    def found(self) -> Json:
        """The result; or else its patterns or weights, as far as the search has come."""
        if self.result is not None:
            return self.result
        history, setup = self.folder.history, self.folder.setup()
        numbers = history.snapshot_numbers()
        if not (setup and numbers and (latest := history.snapshot(numbers[-1]))):
            keys = ["selected", "selected_indices", "weights"]
            return {key: [] for key in (["patterns"] if self.settings.kind == "evolve" else keys)}
        with blaming(self.folder.path / SETUP):
            return _found_so_far(latest.details, setup.model_dump())

    @cached_property
    def curves(self) -> list[Curve]:
        """Those that have any points."""
        whole = "raw pixels" if self.settings.kind == "evolve" else "all features"
        validation = self._series(validation="result so far", validation_baseline=whole)
        is_residual = getattr(self.settings, "fitness", None) == "residual"
        fitness = "Fitness: what a new pattern would add" if is_residual else "Fitness"
        changes = [record.generation for record in self.records if record.changes]
        curves = [
            Curve(fitness, self._series(best="best", median="median"), ".3g", changes),
            Curve("Validation accuracy", validation, ".1%", changes),
            Curve("Diversity", self._series(diversity="share of distinct genomes"), ".0%", changes),
            Curve("Accuracy by number of features", self._front(), ".1%", [], "features"),
        ]
        return [curve for curve in curves if curve.series]

    @cached_property
    def predictions(self) -> Array | None:
        if self.result is None:
            return None
        if self.split is None:
            raise RunError(f"{self.folder.path} is damaged: its copy of the data is missing.")
        predictions = self.folder.predictions()
        with blaming(self.folder.path / PREDICTIONS):
            return predictions.reshape(self.split.test.labels.shape)

    @cached_property
    def confusion(self) -> Counter[tuple[str | int, str | int]]:
        """Test rows by label and prediction. It is sparse, as there may be thousands of classes."""
        if self.predictions is None or self.split is None:
            return Counter()
        pairs = zip(self.split.test.labels.tolist(), self.predictions.tolist(), strict=True)
        return Counter(sorted(pairs))

    @property
    def confused_labels(self) -> list[str | int]:
        """The rows and columns of the confusion matrix."""
        return sorted({label for pair in self.confusion for label in pair})

    @property
    def mistakes(self) -> list[tuple[str | int, str | int, int]]:
        """Label, wrong prediction and count, commonest first."""
        return [
            (*pair, count) for pair, count in self.confusion.most_common() if len(set(pair)) > 1
        ]

    @property
    def shape(self) -> tuple[int, int] | None:
        """The size of an image, if the rows are images."""
        return self.split.train.schema.shape if self.split else None

    @property
    def pixel_weights(self) -> Floats | None:
        """A selection's weights on the pixel grid, if its features are pixels."""
        if self.shape is None or "patterns" in self.found or not self.found["weights"]:
            return None
        with blaming(self.folder.path / RESULT):
            return np.reshape(self.found["weights"], self.shape)

    def per_class(self, most: int) -> list[Json]:
        """Every class in order, or the weakest first if there are too many."""
        classes: list[Json] = self.found.get("per_class", [])
        if len(classes) <= most:
            return classes
        return sorted(classes, key=lambda row: (row["accuracy"], -row["n_test"]))[:most]

    def examples(self, entry: Json, most: int) -> list[Example]:
        """A pattern on an image of each class, or of those that it matches most and least."""
        from pixrex.matching.scans import Pattern  # with numba, which a table's report can spare

        if self.split is None or (feature_map := self.folder.feature_map()) is None:
            return []
        ranked = np.argsort(-np.array(entry["by_class"]), kind="stable")
        extremes = np.concatenate([ranked[: most - most // 2], ranked[len(ranked) - most // 2 :]])
        classes = np.sort(ranked) if len(ranked) <= most else extremes
        images = feature_map.prepare(self.split.train.values[self._first_rows[classes]])
        ink = images > np.float64(feature_map.middle_threshold)
        codes, counts = mark(Pattern(entry["regex"], entry["scan"]), ink)
        return list(map(Example, map(str, self.split.classes[classes]), codes, counts.tolist()))

    def as_json(self) -> Json:
        """The keys of a result, null where they are not known yet, and the report's own."""
        latest, split = self.records[-1] if self.records else None, self.split
        so_far = {
            "run": str(self.folder.path),
            "kind": self.settings.kind,
            "data": self.settings.data,
            "seed": self.settings.seed,
            "n_train": split and len(split.train),
            "n_test": split and len(split.test),
            "n_features": split and split.train.values.shape[1],
            "generations": latest.generation if latest else 0,
            "evaluations": latest.evaluations if latest else 0,
            "seconds": latest.seconds if latest else 0,
            "test_accuracy": None,
            "baseline_accuracy": None,
            **({"train_score": None} if self.settings.kind == "select" else {}),
        }
        confusion = [
            {"label": label, "prediction": prediction, "count": count}
            for (label, prediction), count in self.confusion.items()
        ]
        history = [record._asdict() for record in self.records]
        own = {"command": self.command, "confusion": confusion, "history": history}
        return so_far | self.found | self.status._asdict() | own

    @cached_property
    def _first_rows(self) -> Integers:
        """[class]: its first training row."""
        assert self.split is not None
        return np.unique(self.split.train.labels, return_index=True)[1]

    def _series(self, **names: str) -> list[Series]:
        generations = np.array([record.generation for record in self.records])
        columns = {
            name: np.array([getattr(record, field) for record in self.records], float)
            for field, name in names.items()
        }
        return [
            Series(name, generations[known], values[known])
            for name, values in columns.items()
            if (known := np.isfinite(values)).any()
        ]

    def _front(self) -> list[Series]:
        front = self.found.get("front", [])
        return [
            Series(name, [point["size"] for point in front], [point[key] for point in front])
            for key, name in (("train_score", "training"), ("validation_accuracy", "validation"))
            if len(front) > 1 and front[0][key] is not None
        ]


def _found_so_far(details: Json, setup: Json) -> Json:
    if "bank" in details:
        return {"patterns": sorted(details["bank"], key=lambda entry: -entry["fitness"])}
    weights = unpack_weights(details["weights"])[:: setup["stride"]]
    chosen = np.flatnonzero(weights).tolist()
    found = {
        "selected": [setup["names"][index] for index in chosen],
        "selected_indices": chosen,
        "weights": weights.tolist(),
        "train_score": details["accuracy"],
    }
    if "patterns" in setup:
        found["patterns"] = [setup["patterns"][index] for index in chosen]
    return found
