"""The recipe of a scorecard: prepare the images, evolve rules, and fit whole points to them."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from pixrex.arrays import Array, Floats, Json
from pixrex.data.dataset import Dataset
from pixrex.errors import DataError
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator, Evolution, evaluate_here
from pixrex.models.evaluation import accuracy
from pixrex.models.model import Model, mean_features
from pixrex.models.probabilities import Calibration
from pixrex.models.scorecard import RuleFeatures, Scorecard
from pixrex.parallel import serial_blas
from pixrex.rules.answers import BinaryImages
from pixrex.rules.budget import Budget
from pixrex.rules.card import Card, cut_down, finish, with_small_boxes
from pixrex.rules.choosing import choose_preparation, choose_thresholds
from pixrex.rules.control import BlindControl
from pixrex.rules.draft import Draft
from pixrex.rules.examples import Examples
from pixrex.rules.plain import PlainRules
from pixrex.rules.search import RuleProblem
from pixrex.settings.rules import RuleSettings
from pixrex.settings.schedule import ADOPT, INJECT, Change
from pixrex.training.doubt import with_doubt
from pixrex.training.findings import RuleFindings, RuleSetup, Setup, SizedCard
from pixrex.training.recipe import Announce, Baseline, TrainingRows, Validation

_FINAL_ROWS = 8  # that the card's points are fitted on, for each that fitness is measured on
_SIZING_ROWS = 2  # likewise for the smaller cards


class RuleRecipe:
    """Evolves a card. It learns nothing from the validation rows but how sure to be."""

    def __init__(
        self,
        settings: RuleSettings,
        rows: TrainingRows,
        evaluate: Evaluator = evaluate_here,
        setup: Setup | None = None,
    ) -> None:
        self._settings, self._rows = settings, rows
        images, targets = rows.data.images[rows.searched], rows.targets[rows.searched]
        classes = len(rows.classes)
        self._budget = Budget.of(settings, len(images), images[0].size, classes)
        with serial_blas():
            self.setup = setup if isinstance(setup, RuleSetup) else _set_up(settings, rows, images)
            self._preparation, thresholds = self.setup.load_preparation(), self.setup.thresholds
            prepared = self._preparation(images, settings.jobs)
            examples = Examples.of(
                prepared, targets, classes, thresholds, self._budget.copies, settings
            )
            self._held = self._binarized(rows.data.images[rows.held])
            start = self._first_draft(examples)
            self._problem = RuleProblem(start, self._budget, settings)
        self._control = BlindControl(start, self._budget, settings) if settings.control else None
        self.search = Evolution(self._problem, settings, evaluate, PlainRules(self._problem))

    @property
    def choices(self) -> Json:
        budget, preparation = self._budget, self._preparation
        return {
            "round_generations": budget.round_generations,
            "polish": budget.polish,
            "sample": min(budget.sample, len(self._problem.draft.examples.targets)),
            "distortions": self._problem.draft.examples.copies,
            "thresholds": self.setup.thresholds,
            "contrast": bool(preparation.contrast_radius),
            "straighten": bool(preparation.usual_width),
        }

    def check(self, change: Change) -> None:
        if change.name in (INJECT, ADOPT):
            self._problem.read_rule(change.value)

    def validate(self, generation: Generation) -> Validation:
        """At the start, and at the end of each round."""
        is_due = generation.number == 0 or self._problem.progress is not None
        if not (is_due and len(self._rows.held)):
            return Validation()
        blind = self._control.card_after(generation.number + 1) if self._control else None
        own = self._validate(self._problem.card_so_far)
        return Validation(own, self._validate(blind) if blind else None)

    def finalize(self, report: Announce) -> tuple[Model, RuleFindings]:
        with serial_blas():
            report("fitting the points")
            draft = self._problem.result(self.search.population)
            draft = with_small_boxes(draft, self._problem.pinned)
            card = self._final_card(draft)
            if not card.rules:
                raise DataError("No rule that was tried tells these images apart.")
            report("scoring smaller cards")
            by_size = self._by_size(draft, card) if len(self._rows.held) else []
            model = self._model(card)
        validation = by_size[-1].validation_accuracy if by_size else None
        figures = {"validation_accuracy": validation, "by_size": by_size}
        return model, self.setup.findings(card.as_json()).model_copy(update=figures)

    def baselines(self, model: Model) -> Iterator[Baseline]:
        """A decision tree with as many tests, each of one pixel; and the control's card."""
        predict = partial(self._predict_by_tree, len(model.get_feature_names_out()))
        yield Baseline(
            "baseline_accuracy", "a decision tree", predict if self._settings.baselines else None
        )
        if self._control:
            predict = partial(self._predict_blindly, self._control)
            yield Baseline("random_accuracy", "blind search", predict)

    def _first_draft(self, examples: Examples) -> Draft:
        """Empty, or else an earlier card, cut down to size."""
        draft = Draft.of(examples, [line.rule for line in self.setup.inherited])
        if not draft.rules:
            return draft
        rows, seed = _SIZING_ROWS * self._budget.sample, self._settings.seed
        draft = draft.refitted(rows, seed).refitted(rows, seed)
        return [draft, *cut_down(draft, self._settings.rules, rows, seed)][-1]

    def _final_card(self, draft: Draft) -> Card:
        return finish(draft, _FINAL_ROWS * self._budget.sample, self._settings.seed)

    def _by_size(self, draft: Draft, card: Card) -> list[SizedCard]:
        rows, seed = _SIZING_ROWS * self._budget.sample, self._settings.seed
        cards = [finish(smaller, rows, seed) for smaller in cut_down(draft, 1, rows, seed)]
        by_size = {len(each.rules): each for each in [*cards, card]}
        return [
            SizedCard(rules=size, validation_accuracy=self._validate(by_size[size]))
            for size in sorted(by_size)
            if 0 < size <= len(card.rules)
        ]

    def _model(self, card: Card) -> Model:
        rows, jobs = self._rows, self._settings.jobs
        prepared = self._preparation(rows.data.images, jobs)
        features = RuleFeatures.fit(self._preparation, card.rules, prepared, rows.targets)
        calibration = Calibration((card.points.log_odds,))
        if len(rows.held):
            calibration = Calibration.fit(_totals(card, self._held), rows.targets[rows.held])
        means = mean_features(features, rows.data.values, jobs)
        model = Model(
            rows.data.schema, rows.classes, features, _scorecard(card), means, calibration
        )
        return with_doubt(model, rows, self._settings)

    def _binarized(self, images: Array) -> BinaryImages:
        return BinaryImages.of(self._preparation(images), self.setup.thresholds)

    def _validate(self, card: Card) -> float:
        predicted = _totals(card, self._held).argmax(axis=1)
        return accuracy(self._rows.targets[self._rows.held], predicted)

    def _predict_blindly(self, control: BlindControl, inputs: Dataset) -> Array:
        with serial_blas():
            card = self._final_card(with_small_boxes(control.result_after(self.search.upcoming)))
        targets = _totals(card, self._binarized(inputs.images)).argmax(axis=1)
        labels: Array = self._rows.classes[targets]
        return labels

    def _predict_by_tree(self, tests: int, inputs: Dataset) -> Array:
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(max_leaf_nodes=tests + 1, random_state=self._settings.seed)
        train, test = (
            self._preparation(data.values).reshape(len(data), -1)
            for data in (self._rows.data, inputs)
        )
        labels: Array = self._rows.classes[tree.fit(train, self._rows.targets).predict(test)]
        return labels


def _set_up(settings: RuleSettings, rows: TrainingRows, images: Array) -> RuleSetup:
    preparation = choose_preparation(images, rows.targets[rows.searched], settings)
    some = preparation(images[:: 1 + len(images) // 3000])
    return RuleSetup(
        preparation=asdict(preparation) | {"shape": list(preparation.shape)},
        thresholds=list(choose_thresholds(some, settings)),
        classes=rows.classes.tolist(),
        inherited=[],
    )


def _totals(card: Card, images: BinaryImages) -> Floats:
    return _scorecard(card).decide(images.answer(card.rules).T).scores


def _scorecard(card: Card) -> Scorecard:
    table, log_odds = card.points
    return Scorecard(table[:, 0].copy(), table[:, 1:].T.copy(), log_odds)
