"""A selection among the data's columns, or among the patterns of a bank."""

from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np

from pixrex.arrays import Json
from pixrex.runs.store.result import Result
from pixrex.selection.packing import unpack_weights
from pixrex.settings.common import RunSettings
from pixrex.settings.select import SelectSettings
from pixrex.training.findings import (
    BankPattern,
    Findings,
    PruningFindings,
    PruningSetup,
    SelectionFindings,
    SelectionSetup,
    Setup,
)
from pixrex_app.views.blocks import Block, Paragraph, TableBlock
from pixrex_app.views.kinds.base import FeatureWeights, GenomeView, RunView

SHOWN_FEATURES = 64
SHOWN_SIZES = 16

_WEIGHTS = ".123456789#"


class SelectionRunView(RunView[SelectionFindings]):
    """Weights for the data's own columns, and the front of accuracy against size."""

    title = "Feature selection"
    home_tab = "select"
    curve_names = "kept", "all features"
    selects_features = True
    empty_json: ClassVar[Json] = {
        "selected": [],
        "selected_indices": [],
        "weights": [],
        "train_score": None,
    }
    setup: SelectionSetup | None

    _noun = "features"
    _scorer = ""  # of the training accuracy, if that is not the model's own classifier
    _are_columns = True

    @classmethod
    def fits(cls, settings: RunSettings, stored: Setup | Findings | None) -> bool:
        return isinstance(settings, SelectSettings)

    def genome(self, stored: Any) -> GenomeView:
        """A gene is a character: a dot for a dropped column, or else its weight in tenths."""
        weights = unpack_weights(stored)
        genes = tuple(_WEIGHTS[tenths] for tenths in np.ceil(10 * weights).astype(int).tolist())
        return GenomeView(f"{(weights > 0).sum():,} features", genes=genes)

    def accuracies(self, result: Result) -> dict[str, float | None]:
        return {
            f"{len(self.found.selected):,} selected": result.test_accuracy,
            f"all {len(self.found.weights):,} {self._noun}": result.baseline_accuracy,
        }

    def describe(self) -> list[Block]:
        hint = Paragraph("For the model of another size: pixrex select RUN --size N", faint=True)
        return [self._selected(), Paragraph(), self._front(), self._method(), hint]

    @property
    def fitness_words(self) -> tuple[str, str]:
        is_bagged = self.generation and "bags" in self.generation.details
        return "Fitness", "starts afresh on each bag of rows" if is_bagged else ""

    @property
    def in_place_of_a_bank(self) -> list[str]:
        return ["This run selects features. Press 5 to see them."]

    @cached_property
    def selection(self) -> FeatureWeights | None:
        if (found := self.findings) is None:
            return None
        known = dict(zip(found.selected_indices, found.selected, strict=True))
        names = (
            self.setup.names
            if self.setup
            else [known.get(at, "") for at in range(len(found.weights))]
        )
        frequency = found.frequency or (self.so_far.frequency if self.so_far else None)
        return FeatureWeights(
            names,
            np.array(found.weights),
            None if frequency is None else np.array(frequency),
            found.front,
            self._are_columns,
        )

    def _selected(self) -> Paragraph:
        names = self.found.selected
        if self.selection and any(weight != 1 for _, weight in self.selection.selected):
            names = [f"{name} ({weight:.2g})" for name, weight in self.selection.selected]
        more = f", and {len(names) - SHOWN_FEATURES:,} more" if len(names) > SHOWN_FEATURES else ""
        return Paragraph("Selected: ", ", ".join(names[:SHOWN_FEATURES]), more)

    def _front(self) -> TableBlock:
        front, size = self.found.front, len(self.found.selected)
        stride = -(-len(front) // SHOWN_SIZES)
        shown = [
            point
            for place, point in enumerate(front)
            if point.size == size or place % stride == 0 or point is front[-1]
        ]
        rows = [
            (
                f"{'> ' * (point.size == size)}{point.size:,}",
                *(
                    f"{share:.2%}"
                    for share in (point.train_score, point.validation_accuracy)
                    if share is not None
                ),
            )
            for point in shown
        ]
        headings = ("size", "training", "validation")[
            : 2 + (self.found.validation_accuracy is not None)
        ]
        chosen = next((place for place, point in enumerate(shown) if point.size == size), None)
        return TableBlock(headings, rows, right=(0, 1, 2), chosen=chosen)

    def _method(self) -> Paragraph:
        found = self.found
        scaled = any(scale != 1 for scale in found.scales)
        assert isinstance(self.settings, SelectSettings)
        balanced = "balanced, " * (self.settings.votes == "weighted")
        note = (
            f"Training accuracy is {self._scorer}{balanced}leave-one-out, on "
            f"{found.scored_rows:,} rows{', with scaled columns' * scaled}."
        )
        if self.settings.classifier == "knn":
            note += f" k is {found.neighbours:,}"
            note += (
                f", and {found.baseline_neighbours:,} for all features."
                if self._are_columns
                else "."
            )
        if found.kept_rows:
            note += f" The model keeps {found.kept_rows:,} of the training rows."
        if found.out_of_bag_score is not None:
            note += f" Rows that a search had not seen scored {found.out_of_bag_score:.1%}."
        return Paragraph(note, faint=True)


class PruningRunView(SelectionRunView):
    """A selection whose features are a bank's patterns."""

    _noun = "patterns"
    _scorer = "that of k-NN, "
    _are_columns = False

    @classmethod
    def fits(cls, settings: RunSettings, stored: Setup | Findings | None) -> bool:
        return isinstance(stored, PruningSetup | PruningFindings)

    @property
    def admitted(self) -> list[BankPattern]:
        return cast(PruningFindings, self.findings).patterns if self.findings else []
