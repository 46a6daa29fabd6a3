"""Drawing a glyph, which is classified stroke by stroke."""

from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen

from pixrex.arrays import Array, Bools, Floats
from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.schema import InputSchema
from pixrex_app.explorer.state.image_subset import Case
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.results.canvas import Canvas
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import KeyBar
from pixrex_app.explorer.widgets.panel import Note
from pixrex_app.explorer.widgets.why import WhySheet
from pixrex_app.render.card import coloured_points
from pixrex_app.render.grids import grid
from pixrex_app.render.plots import bar
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped

if TYPE_CHECKING:
    from pixrex.models.model import Model
    from pixrex_app.views.overlay import Overlay

ZOOM = 6  # of the picture that is handed to the model
SHOWN_CLASSES = 10
_LEAST_LINES = 10  # for the image as the model sees it


class _Guess(NamedTuple):
    values: Array  # the drawing as a row like the training rows
    target: int
    scores: Floats  # [class]: of a scorecard, the points
    yeses: list[tuple[int, int, str]]  # a rule's number, its points for the target, its sentence


class DrawingSheet(ModalScreen[None]):
    """A canvas, and what the model makes of it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w,enter", "why", "Why"),
        Binding("escape,q", "dismiss", "Close"),
    ]

    def __init__(self, session: Session, model: "Model", overlay: "Overlay[Any]") -> None:
        super().__init__(classes="sheet")
        self._session, self._model, self._overlay = session, model, overlay
        self._has_card = session.view.has_card
        self._canvas = Canvas()
        self._verdict = Note("The model reads", self._verdict_lines, id="verdict")
        self._guess: _Guess | None = None
        self._worker: Background[_Guess | None] = Background(self, self._take)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._canvas
            yield self._verdict
        yield KeyBar()

    def on_resize(self) -> None:
        self._canvas.fit(self.app.size)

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
        rows = rows_from(Image.fromarray(pixels), _untrimmed(model.schema))
        if self._has_card:
            card = model.card()
            tally = card.tally(rows[0])
            winner, points = tally.ranking[0], card.scorecard.points
            yeses = [
                (rule + 1, int(points[rule, winner]), card.sentences[rule])
                for rule in np.flatnonzero(tally.answers).tolist()
            ]
            return _Guess(rows[0], winner, tally.totals.astype(float), yeses)
        (target,), (scores,) = model.classifier.decide(model.features.transform(rows, 1))
        return _Guess(rows[0], target, scores, [])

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
        guess, panel = self._guess, self._verdict
        name = escaped(self._model.classes[guess.target])
        heading = Text.assemble("Read as ", (f" {name} ", "bold reverse green"))
        room = panel.room // 2, max(_LEAST_LINES, panel.size.height // 2)
        look = panel.appearance.fitting(self._overlay.shape, room, 1, 0)
        (codes,), _ = self._overlay.marked(guess.values[None], None, None)
        seen = grid(codes, look, self._overlay.greys(guess.values[None], None)[0]).split()
        width = look.size(self._overlay.shape)[0]
        scores = self._score_lines(guess, panel.room - width - 1)
        pairs = zip_longest([Text("as seen", "dim"), *seen], scores, fillvalue=Text())
        beside = (Text.assemble(fitted(left, width), " ", right) for left, right in pairs)
        return [heading, *beside, *self._sum_lines(guess, name)]

    def _score_lines(self, guess: _Guess, width: int) -> list[Text]:
        """A bar for each leading class. They keep their order, so that they can be watched."""
        scores, has_points = guess.scores, self._has_card
        shown = np.sort(np.argsort(-scores, kind="stable")[:SHOWN_CLASSES])
        names = [escaped(self._model.classes[each]) for each in shown]
        longest = min(width // 3, max(map(cell_len, names)))
        shares = (scores - scores.min()) / (np.ptp(scores) or 1)
        lines = [Text("points" if has_points else "scores", "dim")]
        for each, name in zip(shown, names, strict=True):
            figure = f"{scores[each]:4.0f} " if has_points else " "
            length = max(1, width - longest - len(figure))
            drawn = bar(shares[each], length, ascii=self._verdict.appearance.ascii)
            style = "bold green" if each == guess.target else "dim"
            lines.append(Text.assemble(fitted(name, longest), figure, drawn, style=style))
        return lines

    def _sum_lines(self, guess: _Guess, name: str) -> list[Text]:
        """How a scorecard's winner came by its points."""
        if not self._has_card:
            return []
        start = int(guess.scores[guess.target]) - sum(points for _, points, _ in guess.yeses)
        terms = [f" {start:+2} to start with"]
        terms += (
            f" {points:+2} rule {number}: {words}"
            for number, points, words in guess.yeses
            if points
        )
        lines = (fitted(coloured_points(term), self._verdict.room) for term in terms)
        return [Text(f"The points of {name}:", "dim"), *lines]


def _untrimmed(schema: InputSchema) -> InputSchema:
    """The canvas around a straight stroke is no margin around a photograph."""
    if not isinstance(schema.normalizer, ImageNormalizer):
        return schema
    normalizer = schema.normalizer.model_copy(update={"trims_margin": False})
    return schema.model_copy(update={"normalizer": normalizer})
