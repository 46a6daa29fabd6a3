"""The recipe of a selection: search for weights, trace the front, and train at a chosen size."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pixrex.arrays import Floats
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator, evaluate_here
from pixrex.models.evaluation import accuracy
from pixrex.models.model import Model
from pixrex.selection.packing import unpack_weights
from pixrex.selection.search import Choice, Selection, at_most
from pixrex.settings.schedule import Change
from pixrex.training.candidates import Candidates, predict_nearest, read_constraints
from pixrex.training.findings import FrontPoint, SelectionFindings, SelectionSetup
from pixrex.training.recipe import Baseline, Report, TrainingRows, Validation


class SelectionRecipe:
    """Selects or weights some candidate features, such as a table's columns."""

    def __init__(
        self, candidates: Candidates, rows: TrainingRows, evaluate: Evaluator = evaluate_here
    ) -> None:
        self._candidates, self._settings = candidates, candidates.settings
        labels, groups = rows.data.labels, rows.data.groups
        values, searched = candidates.columns(rows.searched)
        self._selection = Selection(
            values,
            labels[searched],
            self._settings,
            groups=None if groups is None else groups[searched],
            constraints=read_constraints(candidates),
            evaluate=evaluate,
        )
        self.search = self._selection.search
        self.setup = SelectionSetup(
            names=candidates.names,
            stride=candidates.stride,
            max_features=self._settings.max_features,
            scaled=bool(np.any(self._selection.scales != 1)),
            scored_rows=self._selection.scored_rows,
            classifier=candidates.classifier,
        )
        self._validation_rows = None
        if len(rows.held):
            held_values, held = candidates.columns(rows.held)
            self._validation_rows = values, labels[searched], held_values, labels[held]
        self._validated: dict[bytes, float] = {}

    def check(self, change: Change) -> None:
        """Selection has no action that could fail."""

    def validate(self, generation: Generation) -> Validation:
        weights = unpack_weights(generation.details["weights"])
        return Validation(self._validate(weights), self._validate(np.ones_like(weights)))

    def finalize(self, report: Report) -> tuple[Model, SelectionFindings]:
        candidates, selection, stride = self._candidates, self._selection, self._candidates.stride
        report("measuring the front")
        result = selection.result()
        choice, sizes = result.best, [choice.size for choice in result.front]
        if self._settings.size is not None:
            choice = result.front[at_most(max(self._settings.size, sizes[0]), sizes)]
        report("training the classifier")
        model = candidates.model(selection.scales * np.sqrt(choice.weights))
        point, frequency = self._describe(choice), result.frequency
        return model, SelectionFindings(
            method=self._settings.method,
            classifier=candidates.classifier,
            train_score=point.train_score,
            validation_accuracy=point.validation_accuracy,
            fitness=choice.fitness,
            scored_rows=selection.scored_rows,
            selected=[candidates.names[index] for index in point.selected_indices],
            selected_indices=point.selected_indices,
            restored=result.restored if choice is result.best else 0,
            weights=choice.weights[::stride].tolist(),
            scales=selection.scales[::stride].tolist(),
            frequency=None if frequency is None else frequency[::stride].round(4).tolist(),
            front=[self._describe(each) for each in result.front],
        )

    def baselines(self, model: Model) -> Iterator[Baseline]:
        predict = partial(self._candidates.predict_with_all, self._selection.scales)
        yield Baseline("baseline_accuracy", "all the features", predict)

    def _describe(self, choice: Choice) -> FrontPoint:
        weights = choice.weights[:: self._candidates.stride]
        return FrontPoint(
            size=choice.size,
            train_score=choice.accuracy,
            validation_accuracy=self._validate(choice.weights),
            selected_indices=np.flatnonzero(weights).tolist(),
            selected_weights=weights[weights > 0].tolist(),
        )

    def _validate(self, weights: Floats) -> float | None:
        if self._validation_rows is None:
            return None
        if (key := weights.tobytes()) not in self._validated:
            values, labels, held_values, held_labels = self._validation_rows
            factors = self._selection.scales * np.sqrt(weights)
            predicted = predict_nearest(values, labels, held_values, factors, self._settings)
            self._validated[key] = accuracy(held_labels, predicted)
        return self._validated[key]
