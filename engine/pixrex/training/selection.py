"""The recipe of a selection: search for weights, trace the front, and train at a chosen size."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pixrex.arrays import Floats, Integers, Json
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator, evaluate_here
from pixrex.models.evaluation import accuracy, balanced_accuracy
from pixrex.models.model import Model
from pixrex.neighbours.weighing import weigh
from pixrex.selection.consensus import Verdict
from pixrex.selection.genes import by_feature
from pixrex.selection.packing import unpack_weights
from pixrex.selection.search import Choice, Selection, at_most
from pixrex.settings.schedule import Change
from pixrex.training.candidates import Candidates, fit_nearest, predict_nearest, read_constraints
from pixrex.training.findings import FrontPoint, SelectionFindings, SelectionSetup
from pixrex.training.recipe import Announce, Baseline, TrainingRows, Validation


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
            owners=candidates.owners.tolist(),
            max_features=self._settings.max_features,
            scaled=bool(np.any(self._selection.scales != 1)),
            scored_rows=self._selection.scored_rows,
            classifier=candidates.classifier,
        )
        self._validation_rows = None
        if len(rows.held):
            held_values, held = candidates.columns(rows.held)
            self._validation_rows = values, labels[searched], held_values, labels[held]
        self._validated: dict[tuple[bytes, int], float] = {}

    @property
    def choices(self) -> Json:
        settings, objective = self._settings, self._selection.objective
        return {
            "max_features": settings.max_features,
            "weights": settings.weighting,
            "fitness": settings.criterion,
            "size_penalty": round(objective.size_penalty / objective.scorer.unit, 4),
            "neighbours": self._selection.neighbours,
        }

    def check(self, change: Change) -> None:
        """Selection has no action that could fail."""

    def validate(self, generation: Generation) -> Validation:
        weights = unpack_weights(generation.details["weights"])
        validate = partial(self._validate, neighbours=self._selection.neighbours)
        return Validation(validate(weights), validate(np.ones_like(weights)))

    def finalize(self, report: Announce) -> tuple[Model, SelectionFindings]:
        candidates, selection, owners = self._candidates, self._selection, self._candidates.owners
        report("measuring the front")
        result = selection.result()
        choice, sizes = result.best, [choice.size for choice in result.front]
        if self._settings.size is not None:
            choice = result.front[at_most(max(self._settings.size, sizes[0]), sizes)]
        report("training the classifier")
        neighbours, verdict = result.neighbours, result.out_of_bag
        evidence = partial(self._score_out_of_bag, verdict, choice.size) if verdict else None
        model = candidates.model(selection.scales * np.sqrt(choice.weights), neighbours, evidence)
        point, frequency = self._describe(choice, neighbours), result.frequency
        return model, SelectionFindings(
            method=self._settings.method,
            classifier=candidates.classifier,
            train_score=point.train_score,
            validation_accuracy=point.validation_accuracy,
            fitness=choice.fitness,
            scored_rows=selection.scored_rows,
            selected=[candidates.names[index] for index in point.selected_indices],
            selected_indices=point.selected_indices,
            kept_rows=candidates.kept_rows,
            neighbours=neighbours,
            baseline_neighbours=selection.neighbours,
            out_of_bag_score=result.out_of_bag_score if choice is result.best else None,
            weights=by_feature(choice.weights, owners).tolist(),
            scales=by_feature(selection.scales, owners).tolist(),
            frequency=None
            if frequency is None
            else by_feature(frequency, owners).round(4).tolist(),
            front=[self._describe(each, neighbours) for each in result.front],
        )

    def baselines(self, model: Model) -> Iterator[Baseline]:
        selection = self._selection
        predict = partial(self._candidates.predict_with_all, selection.scales, selection.neighbours)
        yield Baseline("baseline_accuracy", "all the features", predict)

    def _score_out_of_bag(self, verdict: Verdict, size: int) -> tuple[Floats, Integers] | None:
        """Classify each part of the rows by the others, under weights found without it."""
        rows, owners = self._selection.rows, self._candidates.owners
        assert rows
        scores, targets = [], []
        for held, weights in verdict.held_out:
            heaviest = np.argsort(-by_feature(weights, owners), kind="stable")[:size]
            features = weigh(
                rows.values, rows.scales * np.sqrt(weights) * np.isin(owners, heaviest)
            )
            # A class that lies wholly within the part has to stay, for the classifier to know it.
            known = ~np.isin(rows.folds, rows.folds[held])
            known |= ~np.isin(rows.targets, rows.targets[known])
            if len(held := held[~known[held]]):
                classifier = fit_nearest(
                    features[known], rows.targets[known], verdict.tuning.neighbours, self._settings
                )
                scores.append(classifier.decide(features[held]).consistent_scores())
                targets.append(rows.targets[held])
        return (np.concatenate(scores), np.concatenate(targets)) if scores else None

    def _describe(self, choice: Choice, neighbours: int) -> FrontPoint:
        weights = by_feature(choice.weights, self._candidates.owners)
        return FrontPoint(
            size=choice.size,
            train_score=choice.accuracy,
            validation_accuracy=self._validate(choice.weights, neighbours),
            selected_indices=np.flatnonzero(weights).tolist(),
            selected_weights=weights[weights > 0].tolist(),
        )

    def _validate(self, weights: Floats, neighbours: int) -> float | None:
        if self._validation_rows is None:
            return None
        if (key := (weights.tobytes(), neighbours)) not in self._validated:
            values, labels, held_values, held_labels = self._validation_rows
            factors, settings = self._selection.scales * np.sqrt(weights), self._settings
            predicted = predict_nearest(values, labels, held_values, factors, neighbours, settings)
            score = balanced_accuracy if settings.votes == "weighted" else accuracy
            self._validated[key] = score(held_labels, predicted)
        return self._validated[key]
