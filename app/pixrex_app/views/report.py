"""All that a report says about a run, whatever form it takes."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.errors import RunError
from pixrex.runs.process.status import read_status
from pixrex.runs.store.folder import PREDICTIONS, RESULT, SETUP, RunFolder, load_model
from pixrex.runs.store.history import Record
from pixrex.runs.store.result import ClassResult
from pixrex.settings.kinds import as_command, untimed
from pixrex.storage import blaming
from pixrex.training.findings import BankPattern
from pixrex_app.views.accuracy import weakest_classes
from pixrex_app.views.confusion import Confusion
from pixrex_app.views.curves import (
    HISTORY_CURVES,
    Curve,
    front_curve,
    history_curve,
    since_fork,
    size_curve,
)
from pixrex_app.views.kinds import AnyRunView, run_view

if TYPE_CHECKING:
    from pixrex.models.card.printed import Portrait
    from pixrex_app.views.overlay import PatternOverlay


class Example(NamedTuple):
    """A training image with one pattern's matches marked."""

    label: str
    codes: Integers  # of its pixels
    matches: int


class Report:
    """A run as it stands. Until it has finished, there is no test figure."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.status = read_status(folder)
        self.settings = folder.settings()
        self.result = folder.result()
        self.records = folder.history.records()
        self.split = folder.split()

    @cached_property
    def view(self) -> AnyRunView:
        """The result, or else the result so far."""
        if self.result is not None:
            return run_view(self.settings, result=self.result)
        history, setup = self.folder.history, self.folder.setup()
        numbers = history.snapshot_numbers()
        view = run_view(
            self.settings, setup, history.snapshot(numbers[-1]) if setup and numbers else None
        )
        with blaming(self.folder.path / SETUP):
            _ = view.findings  # a setup that does not go with the snapshot fails here
        return view

    @property
    def title(self) -> str:
        """What kind of run this is, and on what."""
        return f"{self.view.title} on {self.settings.data}, seed {self.settings.seed}"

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
    def curves(self) -> list[Curve]:
        """Those that have any points."""
        changes = [record.generation for record in self.records if record.changes]
        fork = self.folder.fork()
        trunk = (
            since_fork(RunFolder(Path(fork.trunk)).history.records(), fork.shared) if fork else ()
        )
        curves = [
            history_curve(name, self.view, self.records, changes, trunk) for name in HISTORY_CURVES
        ]
        if (selection := self.view.selection) and len(selection.front) > 1:
            curves.append(front_curve(selection.front))
        if (card := self.view.card) and len(card.by_size) > 1:
            curves.append(size_curve(card))
        return [curve for curve in curves if curve.series]

    @property
    def curve_table(self) -> list[list[object]]:
        """A heading, and a row for each generation. What was not measured is None."""
        fields = [name for name in Record._fields if name not in ("planned", "changes")]
        rows = [
            [*(getattr(record, name) for name in fields), " ".join(record.changes)]
            for record in self.records
        ]
        return [[*fields, "changes"], *rows]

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
    def confusion(self) -> Confusion:
        if self.predictions is None or self.split is None:
            return Confusion(np.empty(0), np.empty(0))
        return Confusion(self.split.test.labels, self.predictions)

    @property
    def shape(self) -> tuple[int, int] | None:
        """The size of an image, if the rows are images."""
        return self.split.train.schema.shape if self.split else None

    @property
    def pixel_weights(self) -> Floats | None:
        """A selection's weights on the pixel grid, if its features are pixels."""
        selection = self.view.selection
        if self.shape is None or selection is None or not selection.are_columns:
            return None
        with blaming(self.folder.path / RESULT):
            return selection.weights.reshape(self.shape)

    def per_class(self, most: int) -> list[ClassResult]:
        """Every class in order, or the weakest first if there are too many."""
        if self.result is None:
            return []
        classes = self.result.per_class
        return classes if len(classes) <= most else weakest_classes(self.result, most)

    def examples(self, member: BankPattern, most: int) -> list[Example]:
        """A pattern on an image of each class, or of those that it matches most and least."""
        if (overlay := self._overlay) is None:
            return []
        split, rows = overlay.split, overlay.examples(member.pattern, None)
        ranked = np.argsort(-np.array(member.by_class), kind="stable")
        extremes = np.concatenate([ranked[: most - most // 2], ranked[len(ranked) - most // 2 :]])
        classes = np.sort(ranked) if len(ranked) <= most else extremes
        codes, counts = overlay.marked(split.train.values[rows[classes]], member.pattern, None)
        return list(map(Example, map(str, split.classes[classes]), codes, counts.tolist()))

    @cached_property
    def portraits(self) -> "list[Portrait]":
        """One for each class, of a scorecard that is finished."""
        if self.result is None or self.view.card is None:
            return []
        return load_model(self.folder.path).card().portraits()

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
        }
        history = [record._asdict() for record in self.records]
        own: Json = {
            "command": self.command,
            "confusion": self.confusion.as_json(),
            "history": history,
        }
        found = self.result.as_json() if self.result else self.view.as_json()
        if card := self.view.card:
            portraits = [portrait.as_json() for portrait in self.portraits]
            own |= {"sentences": card.sentences, "portraits": portraits}
        return so_far | found | self.status._asdict() | own

    @cached_property
    def _overlay(self) -> "PatternOverlay | None":
        from pixrex_app.views.overlay import PatternOverlay  # which a table's report can spare

        feature_map = self.folder.feature_map()
        return PatternOverlay(self.split, feature_map) if self.split and feature_map else None
