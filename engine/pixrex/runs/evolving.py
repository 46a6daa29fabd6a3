"""A regex run: the search, its validation, the model, and the baselines beside it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np

from pixrex.arrays import Array, Floats, Integers, Json
from pixrex.data.splits import Split, stratified_sample
from pixrex.evolution.generation import Generation
from pixrex.evolution.loop import Evaluator, Evolution
from pixrex.io.loading import load_split
from pixrex.matching.scans import Pattern
from pixrex.models.evaluation import accuracy
from pixrex.models.model import Model, classify, mean_features
from pixrex.models.patterns import PatternFeatures
from pixrex.patterns.sample import choose_sample
from pixrex.patterns.search import RegexProblem, describe
from pixrex.runs.experiment import Validation
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.schedule import ADOPT, INJECT, Change
from pixrex.training.classifiers import Transform, fit_classifier

CURVE_ROWS = 1024  # that train, and that are scored, for a point of the validation curve
FINAL_ROWS = 2048  # likewise for the result's validation accuracy
BASELINE_VALUES = 5_000_000  # training pixels up to which baselines cost less than the run


class RegexExperiment:
    """Evolves a bank of patterns, and trains a classifier on their matches."""

    load = staticmethod(load_split)

    def __init__(self, settings: EvolveSettings, split: Split, evaluate: Evaluator) -> None:
        self._settings, self._split = settings, split
        self._fitting = np.flatnonzero(~split.validation)
        self._held = np.flatnonzero(split.validation)
        images, targets = split.train.images[self._fitting], split.targets[self._fitting]
        sample = choose_sample(images, targets, settings)
        self._feature_map = sample.feature_map
        self._problem = RegexProblem(sample, settings)
        self._problem.read_pattern("01")  # compiles the kernels
        self.search = Evolution(self._problem, settings, evaluate)

    def setup(self) -> Json:
        return {"feature_map": asdict(self._feature_map)}

    def check(self, change: Change) -> None:
        if change.name in (INJECT, ADOPT):
            self._problem.read_pattern(change.value)

    def validate(self, generation: Generation) -> Validation:
        """Four times for each doubling of the generations, and at least every sixteenth."""
        patterns = [entry.pattern for entry in self._problem.bank.entries]
        stride = min(16, 2 ** max(0, generation.number.bit_length() - 3))
        if not (len(self._held) and patterns) or generation.number % stride:
            return Validation()
        return Validation(self._validate(self._bank(patterns).transform), self._raw_validation)

    def finalize(self, report: Callable[[str], None]) -> tuple[Model, Json]:
        settings, train = self._settings, self._split.train
        entries = self._problem.result(self.search.population)
        bank = self._bank([entry.pattern for entry in entries])
        report("training the classifier")
        classifier = fit_classifier(bank.transform, train.images, self._split.targets, settings)
        feature_means = mean_features(bank, train.values, settings.jobs)
        model = Model(train.schema, self._split.classes, bank, classifier, feature_means)
        class_means = self._problem.sample.class_means(bank.patterns).round(3).tolist()
        validation = self._validate(bank.transform, final=True) if len(self._held) else None
        return model, {
            "classifier": settings.classifier,
            "thresholds": list(self._feature_map.thresholds),
            "validation_accuracy": validation,
            **self._baselines(len(entries), report),
            "patterns": list(map(describe, entries, class_means)),
        }

    def _baselines(self, size: int, report: Callable[[str], None]) -> Json:
        """Test accuracy of the same classifier on raw pixels, and on random patterns."""
        settings, train = self._settings, self._split.train
        scores: Json = {"baseline_accuracy": None, "random_accuracy": None}
        wanted = (
            train.values.size <= BASELINE_VALUES
            if settings.baselines is None
            else settings.baselines
        )
        if wanted:
            report("scoring raw pixels")
            scores["baseline_accuracy"] = self._test(self._raw_pixels)
            report("scoring random patterns")
            chance = self._bank(self._problem.random_patterns(size))
            scores["random_accuracy"] = self._test(chance.transform)
            if settings.genome == "tokens":  # the post's second baseline
                scores["top_half_accuracy"] = self._test(self._top_half)
        return scores

    def _bank(self, patterns: Sequence[Pattern]) -> PatternFeatures:
        return PatternFeatures(self._feature_map, tuple(patterns))

    def _raw_pixels(self, images: Array, jobs: int | None) -> Floats:
        low, high = min(self._feature_map.thresholds), max(self._feature_map.thresholds)
        pixels = images > low if low == high else (images - low) / (high - low)
        return pixels.reshape(len(images), -1).astype(np.float32)

    def _top_half(self, images: Array, jobs: int | None) -> Floats:
        return self._raw_pixels(images[:, : max(1, images.shape[1] // 2)], jobs)

    def _test(self, transform: Transform) -> float:
        settings, split = self._settings, self._split
        classifier = fit_classifier(transform, split.train.images, split.targets, settings)
        targets, _ = classify(transform, classifier, split.test.images, settings.jobs)
        return accuracy(split.test.labels, split.classes[targets])

    def _validate(self, transform: Transform, *, final: bool = False) -> float:
        """Accuracy on validation rows of the classifier trained quickly on the search's rows."""
        images, targets = self._split.train.images, self._split.targets
        rows = FINAL_ROWS if final else CURVE_ROWS
        fitting, held = self._some(self._fitting, rows), self._some(self._held, rows)
        settings = self._settings if final else self._settings.changed(distortions=0)
        classifier = fit_classifier(transform, images[fitting], targets[fitting], settings)
        return accuracy(
            targets[held], classify(transform, classifier, images[held], settings.jobs)[0]
        )

    @cached_property
    def _raw_validation(self) -> float:
        return self._validate(self._raw_pixels)

    def _some(self, rows: Integers, most: int) -> Integers:
        size = max(most, 2 * len(self._split.classes))
        return rows[stratified_sample(self._split.targets[rows], size, self._settings.seed)]
