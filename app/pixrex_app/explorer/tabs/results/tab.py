"""The Results tab's layout and keys."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from pixrex.errors import RunError
from pixrex_app.explorer.state.image_subset import ImageSubset
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.results.confusion import ConfusionMatrix
from pixrex_app.explorer.tabs.results.drawing import DrawingSheet
from pixrex_app.explorer.widgets.gallery import Browser
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Note, link
from pixrex_app.explorer.widgets.why import Why, WhySheet
from pixrex_app.render.plots import bar
from pixrex_app.render.text import fitted
from pixrex_app.views.accuracy import accuracy_table
from pixrex_app.views.confusion import Confusion
from pixrex_app.views.escapes import escaped
from pixrex_app.views.kinds import run_view

_LEAST_IMAGES_WIDTH = 22


class ResultsTab(RunTab):
    """How the finished model does on the test rows, which had no part in making it, beside the
    same classifier on simpler features.

    Each cell of the confusion matrix shows its images. Enter on an image says why it got its
    label: which patterns and pixels counted for it, and which for the runner-up.
    """

    AUTO_FOCUS = "#confusion"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "next_mistake", "Next mistake", tooltip="Next commonest kind of mistake"),
        Binding("w", "why", "Why", tooltip="Why did this image get its label?"),
        Binding("d", "draw", "Draw", tooltip="Draw a glyph, and see it classified"),
    ]
    _test: ImageSubset | None = None  # all test rows, once there is a model
    _opened: object = None
    _explained: object = None

    def compose_body(self) -> ComposeResult:
        self._matrix = ConfusionMatrix()
        self._images = Browser(self.session, id="cell", pattern=lambda: None)
        self._rows = _TableRows()
        self._why = Why(self.session)
        self._scores = Note("Test accuracy", self._score_lines, id="scores", wrap=False)
        yield self._scores
        with Horizontal(id="outcome"):
            with Vertical(id="mistakes"):
                yield self._matrix
                yield self._images
                yield self._rows
            yield self._why

    def lay_out(self) -> None:
        self._follow_model()
        split = self.session.run.split
        has_images = bool(split and split.train.schema.shape)
        self.query_one("#outcome").display = self._test is not None
        self._images.display, self._rows.display = has_images, not has_images
        self._why.display = self.is_roomy
        self._scores.styles.height = len(self._score_lines()) + 2
        self._fit_matrix()
        self._follow_cursors()

    def _fit_matrix(self) -> None:
        """In a roomy window it is above the images; in a small one, beside them."""
        window, styles = self.app.size, self._matrix.styles
        width = max(24, self._matrix.wanted_width)
        if self.is_roomy:
            styles.width, styles.height = "1fr", min(len(self._matrix.confusion.labels) + 3, 15)
        else:
            shape = self._images.shape
            least, _ = self.explorer.appearance.looks(shape)[-1].size(shape)
            spare = window.width - min(window.width // 2, max(least + 3, _LEAST_IMAGES_WIDTH))
            styles.width, styles.height = min(width, spare), "1fr"

    def _follow_model(self) -> None:
        """An extended run has another model, which may have come while this tab was hidden."""
        split, predicted = self.session.run.split, self.session.predictions
        if split is None or predicted is None:
            self._test = None
        elif self._test is None or self._test.predicted is not predicted:
            self._test = ImageSubset(np.arange(len(predicted)), split.test, predicted)
            self._matrix.show(Confusion(split.test.labels, predicted))
            self.call_after_refresh(self.set_focus, self._matrix)

    def _follow_cursors(self) -> None:
        """The matrix's cell chooses the images, and the image's cursor what is explained."""
        if (test := self._test) is None:
            return
        if (opened := (test, self._matrix.cell)) != self._opened:
            self._opened = opened
            truth, read, count = self._matrix.confusion.entry(self._matrix.cell)
            rows = self._matrix.confusion.rows_in(self._matrix.cell)
            title = escaped(f"{truth} read as {read} ({count:,})")
            for panel in (self._images, self._rows):
                panel.show(replace(test, rows=rows, title=title))
        row = self._row
        if self.is_roomy and self.session.model and (test, row) != self._explained:
            self._explained = test, row
            self._why.explain(None if row is None else test.case(row))

    def on_opened(self) -> None:
        if self._matrix.has_focus:
            self.set_focus(self._images if self._images.display else self._rows)
        else:
            self.action_why()

    def action_next_mistake(self) -> None:
        if self._test:
            self._matrix.next_mistake()

    def action_why(self) -> None:
        if self.session.model and self._test and self._row is not None:
            self.app.push_screen(WhySheet(self.session, self._test.case(self._row)))

    def action_draw(self) -> None:
        model, overlay = self.session.model, self.session.overlay
        if model is None or overlay is None:
            raise RunError("Drawing needs a finished run on images.")
        self.app.push_screen(DrawingSheet(self.session, model, overlay))

    @property
    def _row(self) -> int | None:
        return self._images.row if self._images.display else self._rows.item

    def _score_lines(self) -> list[Text]:
        result = self.session.run.result
        if result is None:
            waiting = Text("The test rows are scored once the run has finished.")
            return [waiting, link("[F] Finish now, with what has been found", "screen.finish")]
        table, count = (
            accuracy_table(run_view(self.session.run.settings, result=result)),
            result.n_test,
        )
        most = max(accuracy.mistakes for accuracy in table.values() if accuracy) or 1
        width = max(map(len, table)) + 2
        leading = "balanced  " if result.majority else ""
        room = max(1, min(30, self._scores.room - width - 33 - len(leading)))
        headings = f"{leading}accuracy    95% interval  mistakes in {count:,}"
        lines = [Text(" " * width + headings, "dim")]
        for name, accuracy in table.items():
            if accuracy is None:
                lines.append(Text(f"{name:{width}} skipped: set baselines to score it", "dim"))
                continue
            share, low, high, mistakes, balanced = accuracy
            drawn = bar(mistakes / most, room, ascii=self.explorer.appearance.ascii)
            figures = f"{share:>8} {f'{low}-{high}':>15} {mistakes:>5,} "
            figures = f"{balanced:>8}  " * bool(leading) + figures
            own = "bold" if len(lines) == 1 else ""
            lines.append(Text.assemble(fitted(name, width), figures, (drawn, "red"), style=own))
        return lines


class _TableRows(ListPanel[int]):
    """In place of images, for a table."""

    def __init__(self) -> None:
        super().__init__("Rows", id="cell-rows")
        self.subset: ImageSubset | None = None

    def show(self, subset: ImageSubset) -> None:
        self.subset, self.cursor, self.top = subset, 0, 0
        self.set_titles(subset.title)

    def contents(self) -> Hashable:
        return self.subset

    def items(self) -> Sequence[int]:
        return self.subset.rows.tolist() if self.subset else []

    def heading(self, width: int) -> Text:
        return Text("row      values")

    def row(self, item: int, width: int) -> Text:
        assert self.subset
        source = self.subset.source
        values = " ".join(f"{value:.4g}" for value in source.values[item][:width])
        return Text.assemble(f"{source.ids[item]:8} ", (values, "dim"))
