"""A finished model: it reads inputs as its training data was read, and classifies them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.data.schema import InputSchema
from pixrex.errors import RunError
from pixrex.io.inputs import rows_from
from pixrex.io.lines import is_one_image, line_images
from pixrex.lines.reader import LineReader, Opinions, Reading
from pixrex.lines.spacing import Spacing
from pixrex.models.doubt import DOUBTFUL, PLAIN_JUNK, JunkDetector
from pixrex.models.explanation import Explanation, explain
from pixrex.models.parts import Classifier, Decision, Features
from pixrex.models.probabilities import Calibration
from pixrex.parallel import blocks, serial_blas, thread_map

if TYPE_CHECKING:
    from pixrex.models.card.printed import PrintedCard

NO_CLASS = ""  # the label of a blank image
_ROWS_AT_ONCE = 1024


class Predictions(NamedTuple):
    """A label for each input, and the classifier's support for it."""

    labels: Array
    scores: Floats


class Answers(NamedTuple):
    """A label for each input, with its score, and the probability that it is right."""

    labels: Array
    scores: Floats
    probabilities: Floats  # NaN from a model that has none


@dataclass(frozen=True)
class Model:
    """Features and a classifier.

    Inputs may be one or many of: images or flat rows as numbers, PIL images, or paths of image
    files. They may also be a DataFrame, or the path of a table or folder.
    """

    schema: InputSchema
    classes: Array  # the labels, sorted
    features: Features
    classifier: Classifier
    feature_means: Floats  # [feature]: over training rows; explanations compare with these
    calibration: Calibration | None = None  # None in a model of format 1
    detector: JunkDetector | None = None  # only a model of images has one
    spacing: Spacing | None = None  # only one that learnt from whole lines

    # Each public method calls `rows_from` itself, so that a warning names its caller.

    def predict(self, inputs: Any, *, n_jobs: int | None = None) -> Array:
        """A label for each input. That of a blank image is empty text."""
        return self._answer(rows_from(inputs, self.schema), n_jobs, doubts=False).labels

    def predict_with_scores(self, inputs: Any, *, n_jobs: int | None = None) -> Predictions:
        """Labels, and the classifier's scores for them."""
        labels, scores, _ = self._answer(rows_from(inputs, self.schema), n_jobs, doubts=False)
        return Predictions(labels, scores)

    def answer(self, inputs: Any, *, n_jobs: int | None = None) -> Answers:
        """Labels, with their scores and probabilities."""
        return self._answer(rows_from(inputs, self.schema), n_jobs)

    def decision_function(self, inputs: Any, *, n_jobs: int | None = None) -> Floats:
        """[input, class]: the classifier's scores, in the order of `classes`."""
        return self._scores(rows_from(inputs, self.schema), n_jobs)

    def predict_proba(self, inputs: Any, *, n_jobs: int | None = None) -> Floats:
        """[input, class]: probabilities, in the order of `classes`."""
        calibration, rows = self.need_calibration(), rows_from(inputs, self.schema)
        return self._doubted(calibration.probabilities(self._scores(rows, n_jobs)), rows, n_jobs)

    @property
    def doubtful_below(self) -> float:
        """The probability of an answer that is as likely wrong as right.

        An answer for junk is never right, but its probability keeps an even share of the doubt.
        """
        return round(DOUBTFUL + bool(self.detector) * (1 - DOUBTFUL) / len(self.classes), 2)

    def need_calibration(self) -> Calibration:
        """Raises RunError for a model that has no probabilities."""
        if self.calibration is None:
            raise RunError(
                "This model is from pixrex 0.1, and has no probabilities. To get them, delete its "
                "run's result.json, then use pixrex resume."
            )
        return self.calibration

    def read(self, image: Any, *, n_jobs: int | None = None) -> Reading | list[Reading]:
        """The text of an image of one line, and its probability. Of several images, a list."""
        found = self.reader().read_images(line_images(image), n_jobs)
        readings = [each.reading for each in found]
        return readings[0] if is_one_image(image) else readings

    def reader(self) -> LineReader:
        """What cuts lines into characters for this model."""
        if self.detector is None:
            raise RunError(
                "This model cannot read lines. That takes a run of pixrex evolve, version 0.2 or "
                "later, on images of at least 6x6."
            )
        classes = self.classes.astype(str).tolist()
        return LineReader(self._opinions, classes, self.detector.lettering, self.spacing)

    def transform(self, inputs: Any, *, n_jobs: int | None = None) -> Floats:
        """The features that the classifier sees, a row for each input."""
        return self.features.transform(rows_from(inputs, self.schema), n_jobs)

    def get_feature_names_out(self) -> list[str]:
        """A name for each column of `transform`."""
        return self.features.names(self.schema.columns)

    def explain(self, single_input: Any) -> Explanation:
        """Which patterns or columns, and which pixels, counted for and against a prediction."""
        rows = rows_from(single_input, self.schema)
        return explain(
            self.features, self.classifier, self.feature_means, self.classes, self.schema, rows
        )

    @property
    def is_scorecard(self) -> bool:
        return self.classifier.kind == "scorecard"

    def describe(self) -> str:
        """A scorecard as text: the card, each rule in words, and a portrait of each class."""
        from pixrex.models.card.description import describe

        return describe(self.card())

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a scorecard as a program that needs no pixrex. The suffix chooses: .py or .c."""
        from pixrex.models.export import export

        export(self.card(), self.schema, Path(path))

    def card(self) -> "PrintedCard":
        """The rules and points of a scorecard. Raises RunError for any other model."""
        from pixrex.models.card.printed import PrintedCard

        return PrintedCard.of(self.features, self.classifier, self.classes)

    def _scores(self, rows: Array, jobs: int | None) -> Floats:
        transform, keep = self.features.transform, Decision.consistent_scores
        return _decide(transform, self.classifier, rows, jobs, keep)

    def _doubted(self, probabilities: Floats, rows: Array, jobs: int | None) -> Floats:
        if self.detector is None:
            return probabilities
        return self.detector.doubted(probabilities, self.detector.leads_of(rows, jobs))

    def _opinions(self, rows: Array, screens: bool) -> Opinions:
        assert self.detector
        leads = self.detector.leads_of(rows, 1)
        probabilities = np.full((len(rows), len(self.classes)), 1 / len(self.classes))
        if (wanted := (leads > PLAIN_JUNK) | (not screens)).any():
            scores = self._scores(rows[wanted], 1)
            probabilities[wanted] = self.need_calibration().probabilities(scores)
        return self.detector.opinions(probabilities, leads)

    def _answer(self, rows: Array, jobs: int | None, *, doubts: bool = True) -> Answers:
        def of_the_winner(decision: Decision) -> Floats:
            won = np.arange(len(decision.targets)), decision.targets
            chances = np.full(len(decision.targets), np.nan)
            if self.calibration is not None:
                chances = self.calibration.probabilities(decision.consistent_scores())[won]
            return np.column_stack([decision.targets, decision.scores[won], chances])

        figures = _decide(self.features.transform, self.classifier, rows, jobs, of_the_winner)
        targets, scores, probabilities = figures.T
        if doubts:
            probabilities = self._doubted(probabilities[:, None], rows, jobs)[:, 0]
        labels = self.classes[targets.astype(np.int64)]
        if (blanks := self.schema.blanks(rows)).any():
            labels = labels if labels.dtype.kind == "U" else labels.astype(object)
            labels[blanks], scores[blanks], probabilities[blanks] = NO_CLASS, np.nan, np.nan
        return Answers(labels, scores, probabilities)


def classify(
    transform: Callable[[Array, int | None], Floats],
    classifier: Classifier,
    rows: Array,
    jobs: int | None,
) -> Integers:
    """Each row's class index."""
    return _decide(transform, classifier, rows, jobs, lambda decision: decision.targets)


def _decide(
    transform: Callable[[Array, int | None], Floats],
    classifier: Classifier,
    rows: Array,
    jobs: int | None,
    keep: Callable[[Decision], Array],
) -> Array:
    """Rows pass through in blocks, so only what is kept of the decisions grows with them."""

    def decide(some: slice) -> Array:
        return keep(classifier.decide(transform(rows[some], 1)))

    with serial_blas():
        return np.concatenate(thread_map(decide, blocks(len(rows), _ROWS_AT_ONCE), jobs))


def mean_features(features: Features, rows: Array, jobs: int | None) -> Floats:
    """The mean features of up to 2,000 evenly spaced rows."""
    mean: Floats = features.transform(rows[:: 1 + len(rows) // 2000], jobs).mean(axis=0)
    return mean
