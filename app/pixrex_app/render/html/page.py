"""A report as one web page, with no script and nothing to fetch."""

from typing import NamedTuple

import jinja2
import numpy as np

from pixrex.models.evaluation import wilson_interval
from pixrex_app.render.html import drawings
from pixrex_app.views.accuracy import accuracy_rows
from pixrex_app.views.escapes import escaped
from pixrex_app.views.report import Report

MATRIX_CLASSES = 36  # up to which the confusion matrix is a table of counts
MAP_CLASSES = 1000  # up to which it is an image
SHOWN_CLASSES = 100
SHOWN_MISTAKES = 30
SHOWN_EXAMPLES = 10  # for each pattern
SHOWN_FEATURES = 500


class Miss(NamedTuple):
    """A test image that got the wrong label."""

    image: str
    name: str
    label: str
    prediction: str


def render_page(report: Report, patterns: int | None = None) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["as"] = format
    found, weights = report.found, report.pixel_weights
    entries = found.get("patterns", [])[:patterns]
    labels = report.confused_labels
    return templates.get_template("page.html").render(
        report=report,
        result=report.result,
        accuracies=accuracy_rows(report.result) if report.result else [],
        interval=wilson_interval,
        charts=list(map(drawings.chart, report.curves)),
        area=drawings.PLOT_AREA,
        matrix_labels=labels if len(labels) <= MATRIX_CLASSES else [],
        confusion_map=_confusion_map(report) if MATRIX_CLASSES < len(labels) <= MAP_CLASSES else "",
        mistakes=report.mistakes[:SHOWN_MISTAKES],
        misses=_misses(report),
        classes=report.per_class(SHOWN_CLASSES),
        weight_map="" if weights is None else drawings.shaded_image(weights, drawings.ACCENT),
        selected=_selected(report)[:SHOWN_FEATURES],
        patterns=[(entry, report.examples(entry, SHOWN_EXAMPLES)) for entry in entries],
        marked_image=drawings.marked_image,
        colours=drawings.CODE_COLOURS,
    )


def _printable(value: object) -> object:
    is_markup = hasattr(value, "__html__")
    return value if is_markup else escaped(value)


def _confusion_map(report: Report) -> str:
    places = {label: place for place, label in enumerate(report.confused_labels)}
    counts = np.zeros((len(places), len(places)))
    for (label, prediction), count in report.confusion.items():
        counts[places[label], places[prediction]] = count
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return drawings.shaded_image(np.sqrt(shares), drawings.ACCENT)


def _misses(report: Report) -> list[Miss]:
    if report.predictions is None or report.split is None or report.shape is None:
        return []
    test = report.split.test
    wrong = np.flatnonzero(report.predictions != test.labels)[:SHOWN_MISTAKES]
    images = test.images[wrong].astype(np.float64)
    return [
        Miss(
            drawings.shaded_image((image - images.min()) / (np.ptp(images) or 1)),
            *(str(column[row]) for column in (test.ids, test.labels, report.predictions)),
        )
        for row, image in zip(wrong, images, strict=True)
    ]


def _selected(report: Report) -> list[tuple[str, float]]:
    """A selection's features with their weights, heaviest first."""
    found = report.found
    weights = [found["weights"][index] for index in found.get("selected_indices", [])]
    return sorted(zip(found.get("selected", []), weights, strict=True), key=lambda pair: -pair[1])
