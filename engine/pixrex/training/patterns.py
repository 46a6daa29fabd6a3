"""The recipe of a regex model: evolve a bank of patterns, and train a classifier on the matches."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property, partial

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.data.dataset import Dataset
from pixrex.data.splits import stratified_sample
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator, Evolution, evaluate_here
from pixrex.matching.scans import Pattern
from pixrex.models.evaluation import accuracy
from pixrex.models.model import Model, classify
from pixrex.models.patterns import PatternFeatures
from pixrex.patterns.plain import PlainPatterns
from pixrex.patterns.preparation import choose_feature_map
from pixrex.patterns.sample import draw_sample
from pixrex.patterns.search import RegexProblem
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.schedule import ADOPT, INJECT, Change
from pixrex.training.classifiers import Transform, count_augmentations, fit_classifier, fit_model
from pixrex.training.findings import BankPattern, PatternFindings, PatternSetup, Setup
from pixrex.training.recipe import Announce, Baseline, TrainingRows, Validation

CURVE_ROWS = 1024  # that train, and that are scored, for a point of the validation curve
FINAL_ROWS = 2048  # likewise for the result's validation accuracy, and a large run's baselines
BASELINE_VALUES = 8_000_000  # training pixels up to which the baselines train on all rows


class PatternRecipe:
    """Evolves a bank of patterns, and trains a classifier on their matches."""

    def __init__(
        self,
        settings: EvolveSettings,
        rows: TrainingRows,
        evaluate: Evaluator = evaluate_here,
        setup: Setup | None = None,
    ) -> None:
        self._settings, self._rows = settings, rows
        images, targets = rows.data.images[rows.searched], rows.targets[rows.searched]
        self.feature_map = (setup and setup.load_feature_map()) or choose_feature_map(
            images, targets, settings, rows.data.schema.normalizer
        )
        sample = draw_sample(self.feature_map, images, targets, settings)
        self._problem = RegexProblem(sample, settings)
        self._problem.read_pattern("01")  # compiles the kernels
        self.search = Evolution(self._problem, settings, evaluate, PlainPatterns(self._problem))
        self.setup = PatternSetup(feature_map=asdict(self.feature_map))

    @property
    def choices(self) -> Json:
        feature_map, images = self.feature_map, self._rows.data.images
        return {
            "thresholds": [round(level, 4) for level in feature_map.thresholds],
            "planes": feature_map.planes,
            "regions": feature_map.layout,
            "grid": feature_map.grid,
            "straighten": feature_map.deskew,
            "distortions": count_augmentations(images, self._settings.distortions),
            "baselines": self._settings.baselines is not False,
        }

    def check(self, change: Change) -> None:
        if change.name in (INJECT, ADOPT):
            self._problem.read_pattern(change.value)

    def validate(self, generation: Generation) -> Validation:
        """Four times for each doubling of the generations, and at least every sixteenth."""
        patterns = [entry.pattern for entry in self._problem.bank.entries]
        stride = min(16, 2 ** max(0, generation.number.bit_length() - 3))
        if not (len(self._rows.held) and patterns) or generation.number % stride:
            return Validation()
        return Validation(self._validate(self._features(patterns).transform), self._raw_validation)

    def bank(self) -> list[BankPattern]:
        """The patterns that the search ends with, best first."""
        described = self._problem.describe(self._problem.result(self.search.population))
        return list(map(BankPattern.model_validate, described))

    def finalize(self, report: Announce) -> tuple[Model, PatternFindings]:
        bank = self.bank()
        features = self._features([member.pattern for member in bank])
        report("training the classifier")
        model = fit_model(features, self._rows, self._settings)
        has_validation, sample = len(self._rows.held) > 0, self._baseline_sample
        return model, PatternFindings(
            classifier=self._settings.classifier,
            thresholds=list(self.feature_map.thresholds),
            validation_accuracy=(
                self._validate(features.transform, final=True) if has_validation else None
            ),
            evolved=len(self._problem.bank.entries),
            baseline_rows=None if sample is None else len(sample),
            patterns=bank,
        )

    def baselines(self, model: Model) -> Iterator[Baseline]:
        """The same classifier on raw pixels, and on as many random patterns.

        Where they train on a sample of the rows, so does the bank, to be compared like with like.
        """
        assert isinstance(model.features, PatternFeatures)
        is_wanted = self._settings.baselines is not False

        def baseline(key: str, name: str, transform: Transform) -> Baseline:
            return Baseline(key, name, partial(self._predict, transform) if is_wanted else None)

        yield baseline("baseline_accuracy", "raw pixels", self._raw_pixels)
        chance = self._features(self._problem.random_patterns(len(model.features.patterns)))
        yield baseline("random_accuracy", "random patterns", chance.transform)
        if self._baseline_sample is not None:
            yield baseline("sample_accuracy", "the bank on their rows", model.features.transform)
        if self._settings.genome == "tokens" and is_wanted:  # the post's second baseline
            yield baseline("top_half_accuracy", "the top half of the pixels", self._top_half)

    @cached_property
    def _baseline_sample(self) -> Integers | None:
        """The rows that the baselines train on, if all would cost more than the run."""
        data = self._rows.data
        if self._settings.baselines is not None or data.values.size <= BASELINE_VALUES:
            return None
        sample = self._some(np.arange(len(data)), FINAL_ROWS)
        return sample if len(sample) < len(data) else None

    def _features(self, patterns: Sequence[Pattern]) -> PatternFeatures:
        return PatternFeatures(self.feature_map, tuple(patterns))

    def _raw_pixels(self, images: Array, jobs: int | None) -> Floats:
        low, high = min(self.feature_map.thresholds), max(self.feature_map.thresholds)
        pixels = images > low if low == high else (images - low) / (high - low)
        return pixels.reshape(len(images), -1).astype(np.float32)

    def _top_half(self, images: Array, jobs: int | None) -> Floats:
        return self._raw_pixels(images[:, : max(1, images.shape[1] // 2)], jobs)

    def _predict(self, transform: Transform, inputs: Dataset) -> Array:
        settings, rows = self._settings, self._rows
        some = slice(None) if self._baseline_sample is None else self._baseline_sample
        classifier = fit_classifier(transform, rows.data.images[some], rows.targets[some], settings)
        return rows.classes[classify(transform, classifier, inputs.images, settings.jobs)]

    def _validate(self, transform: Transform, *, final: bool = False) -> float:
        """Accuracy on validation rows of the classifier trained quickly on the search's rows."""
        images, targets = self._rows.data.images, self._rows.targets
        most = FINAL_ROWS if final else CURVE_ROWS
        fitted, held = self._some(self._rows.searched, most), self._some(self._rows.held, most)
        settings = self._settings if final else self._settings.changed(distortions=0)
        classifier = fit_classifier(transform, images[fitted], targets[fitted], settings)
        return accuracy(targets[held], classify(transform, classifier, images[held], settings.jobs))

    @cached_property
    def _raw_validation(self) -> float:
        return self._validate(self._raw_pixels)

    def _some(self, among: Integers, most: int) -> Integers:
        size = max(most, 2 * len(self._rows.classes))
        return among[stratified_sample(self._rows.targets[among], size, self._settings.seed)]
