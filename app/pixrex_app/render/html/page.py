"""A report as one web page, with no script and nothing to fetch."""

from functools import cache
from typing import NamedTuple

import jinja2
import numpy as np

from pixrex_app.render.html import drawings
from pixrex_app.render.html.drawings import Picture
from pixrex_app.views.accuracy import accuracy_table, early_end
from pixrex_app.views.blocks import Paragraph
from pixrex_app.views.card import drawn_traits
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

    picture: Picture
    name: str
    label: str
    prediction: str


def render_page(report: Report, patterns: int | None = None) -> str:
    view, confusion, weights = report.view, report.confusion, report.pixel_weights
    has_map = MATRIX_CLASSES < len(confusion.labels) <= MAP_CLASSES
    is_drawn = view.bank or view.selection or view.card  # in a section of its own
    return (
        templates()
        .get_template("page.html")
        .render(
            report=report,
            result=report.result,
            accuracies=accuracy_table(view),
            early_end=early_end,
            charts=list(map(drawings.chart, report.curves)),
            area=drawings.PLOT_AREA,
            matrix_labels=confusion.labels if len(confusion.labels) <= MATRIX_CLASSES else [],
            confusion_map=has_map
            and Picture.shaded(np.sqrt(confusion.shares()), drawings.ACCENT).as_uri(),
            mistakes=list(map(confusion.entry, confusion.mistakes[:SHOWN_MISTAKES])),
            misses=misses(report),
            classes=report.per_class(SHOWN_CLASSES),
            weight_map="" if weights is None else Picture.shaded(weights, drawings.ACCENT).as_uri(),
            selected=view.selection.selected[:SHOWN_FEATURES] if view.selection else [],
            patterns=[
                (each, report.examples(each, SHOWN_EXAMPLES)) for each in view.bank[:patterns]
            ],
            blocks=view.describe() if view.kept and not is_drawn else [],
            card=view.card if view.kept else None,
            portraits=[
                (each.label, drawn_traits(each)) for each in report.portraits[:SHOWN_CLASSES]
            ],
            marked_image=lambda codes: Picture.marked(codes).as_uri(),
            colours=drawings.CODE_COLOURS,
        )
    )


@cache
def templates() -> jinja2.Environment:
    """Those of this folder. Users' text stays text in them."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["as"] = format
    environment.tests["paragraph"] = lambda block: isinstance(block, Paragraph)
    return environment


def _printable(value: object) -> object:
    is_markup = hasattr(value, "__html__")
    return value if is_markup else escaped(value)


def misses(report: Report) -> list[Miss]:
    if report.predictions is None or report.split is None or report.shape is None:
        return []
    test = report.split.test
    wrong = report.confusion.wrong_rows[:SHOWN_MISTAKES]
    images = test.images[wrong].astype(np.float64)
    return [
        Miss(
            Picture.shaded((image - images.min()) / (np.ptp(images) or 1)),
            *(str(column[row]) for column in (test.ids, test.labels, report.predictions)),
        )
        for row, image in zip(wrong, images, strict=True)
    ]
