"""Drawing a glyph, which is classified stroke by stroke."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen

from pixrex.arrays import Array, Bools, Floats
from pixrex_app.explorer.state.image_subset import Case
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.results.canvas import Canvas
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import KeyBar
from pixrex_app.explorer.widgets.panel import Note
from pixrex_app.explorer.widgets.why import WhySheet
from pixrex_app.render.grids import grid
from pixrex_app.render.plots import bar
from pixrex_app.views.escapes import escaped

if TYPE_CHECKING:
    from pixrex.models.model import Model
    from pixrex_app.views.overlay import Overlay

ZOOM = 6  # of the picture that is handed to the model
SHOWN_CLASSES = 4


class _Guess(NamedTuple):
    values: Array  # the drawing as a row like the training rows
    target: int
    scores: Floats  # [class]


class DrawingSheet(ModalScreen[None]):
    """A canvas, and what the model makes of it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w,enter", "why", "Why"),
        Binding("escape,q", "dismiss", "Close"),
    ]

    def __init__(self, session: Session, model: "Model", overlay: "Overlay[Any]") -> None:
        super().__init__(classes="sheet")
        self._session, self._model, self._overlay = session, model, overlay
        self._canvas = Canvas()
        self._verdict = Note("The model reads", self._verdict_lines, id="verdict")
        self._guess: _Guess | None = None
        self._worker: Background[_Guess | None] = Background(self, self._take)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._canvas
            yield self._verdict
        yield KeyBar()

    def on_canvas_changed(self) -> None:
        self._worker.submit(partial(self._classify, self._canvas.ink.copy()))

    def action_why(self) -> None:
        if self._guess:
            self.app.push_screen(WhySheet(self._session, Case(self._guess.values)))

    def _classify(self, ink: Bools) -> _Guess | None:
        """The drawing goes the way of an image file: cropped, scaled and centred like the data."""
        from PIL import Image

        from pixrex.io.inputs import rows_from

        if not ink.any():
            return None
        model = self._model
        margin = 2 if model.schema.finds_ink else 0  # shows which tone is the background
        pixels = np.kron(np.pad(ink, margin), np.full((ZOOM, ZOOM), 255)).astype(np.uint8)
        rows = rows_from(Image.fromarray(pixels), model.schema)
        (target,), (scores,) = model.classifier.decide(model.features.transform(rows, 1))
        return _Guess(rows[0], target, scores)

    def _take(self, guess: _Guess | None) -> None:
        self._guess = guess
        self._verdict.redraw()

    def _verdict_lines(self) -> list[Text]:
        if self._guess is None:
            return [
                Text("Drag with the mouse to draw; the right button erases."),
                Text(),
                Text("Or put the pen down with space, and move it with the arrows."),
            ]
        (values, target, scores), classes = self._guess, self._model.classes
        appearance = self._verdict.appearance
        lines = [Text.assemble("Read as ", (f" {escaped(classes[target])} ", "bold reverse green"))]
        shares = (scores - scores.min()) / (np.ptp(scores) or 1)
        for each in np.argsort(-scores, kind="stable")[:SHOWN_CLASSES]:
            drawn = bar(shares[each], 16, ascii=appearance.ascii)
            lines.append(Text.assemble((drawn, "cyan"), f" {escaped(classes[each])}"))
        (codes,), _ = self._overlay.marked(values[None], None, None)
        image = grid(codes, appearance.look(self._overlay.shape))
        return [*lines, Text("What it sees:", "dim"), *image.split()]
