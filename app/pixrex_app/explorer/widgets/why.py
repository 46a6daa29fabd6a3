"""Why an image or a row got its label."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from pixrex.arrays import Array, Floats
from pixrex.data.dataset import already_read
from pixrex.matching.scans import Pattern
from pixrex_app.explorer.state.image_subset import Case
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.wording import short_scan
from pixrex_app.render.card import sum_lines, verdict
from pixrex_app.render.grids import GAP, Line, Look, grid_lines, shade_lines, side_by_side
from pixrex_app.render.plots import bar
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped
from pixrex_app.views.explanation import Side, sides, where_it_counted

if TYPE_CHECKING:
    from pixrex.models.card.printed import PrintedCard, Tally
    from pixrex.models.explanation import Evidence, Explanation
    from pixrex.models.model import Model

SHOWN_EVIDENCE = 4  # on each side
_CAPTION_WIDTH = 14


class _Sum(NamedTuple):
    card: "PrintedCard"
    tally: "Tally"


class _Margins(NamedTuple):
    why: "Explanation"
    places: dict[Pattern, tuple[str, Floats]]  # each side's strongest: for which label, and where


class Why(Panel, can_focus=True):
    """The evidence for a label and for the runner-up: on the pixels, and by pattern or column."""

    def __init__(self, session: Session) -> None:
        super().__init__("Why", id="why")
        self._session = session
        self._shown: tuple[Case, _Margins | _Sum] | None = None
        self._worker: Background[tuple[Case, _Margins | _Sum]] = Background(self, self._take)
        self._is_wanted = False

    def explain(self, case: Case | None) -> None:
        """Work out the explanation of one row, and show it when it is ready."""
        model = self._session.model
        self._is_wanted = case is not None
        if model and case:
            work = _summed if self._session.view.has_card else _weighed
            self._worker.submit(lambda: (case, work(model, case.values)))

    def inputs(self) -> Hashable:
        return id(self._shown), self._is_wanted, self._session.overlay, self.appearance

    def draw(self) -> Lines:
        if self._shown is None or not self._is_wanted:
            return [Text("working it out…" * self._is_wanted, "dim")]
        (values, truth), explained = self._shown
        if isinstance(explained, _Sum):
            return self._sum(values, truth, explained)
        why = explained.why
        heading = Text.assemble(
            "Read as ",
            (escaped(why.label), "bold green"),
            ", ahead of ",
            (escaped(why.rival), "bold yellow"),
            f" by {why.margin:.2f}.",
            f" Its label is {truth}." if truth else "",
        )
        for_label, for_rival = sides(why, SHOWN_EVIDENCE)
        full = max((abs(each.weight) for each in why.evidence), default=0) or 1
        heads = [Text(f"for {escaped(label)}") for label in (why.label, why.rival)]
        width = min(self.room // 3, max(head.cell_len for head in heads))
        own, other = (fitted(head, width) for head in heads)
        line = partial(self._evidence_line, full=full)
        lines = [
            *self.wrapped(heading),
            *(line(each, own, "green") for each in for_label.evidence),
            *(line(each, other, "yellow") for each in for_rival.evidence),
        ]
        return [*lines, *self._pictures(values, explained, (for_label, for_rival), len(lines))]

    def _sum(self, values: Array, truth: str | None, why: _Sum) -> Lines:
        """The points rule by rule, then the rules that did most for the winner over the next."""
        card, tally = why
        known = f" Its label is {truth}." if truth else ""
        heading = self.wrapped(Text(f"Read as {verdict(card, tally)}{known}", "bold"))
        lines = [*heading, *sum_lines(card, tally, self.room)]
        if (overlay := self._session.overlay) is None:
            return lines
        leads = card.scorecard.points[:, tally.ranking[:2]] @ [1, -1] * tally.answers
        strongest = (-leads).argsort(kind="stable")[: min(SHOWN_EVIDENCE, (leads > 0).sum())]
        look, cards = self._look(overlay.shape, len(strongest), len(lines)), []
        greys = overlay.greys(values[None], None)[0]
        for index in strongest:
            (codes,), _ = overlay.marked(values[None], card.rules[index], None)
            cards.append((f"rule {index + 1}", grid_lines(codes, look, greys)))
        return [*lines, *side_by_side(cards, self.room).split()]

    def _pictures(
        self, values: Array, explained: _Margins, both: tuple[Side, Side], lines_above: int
    ) -> Lines:
        """Each side's strongest pattern and where it counted; then all that each pixel did."""
        if (overlay := self._session.overlay) is None:
            return []
        why, places = explained
        look = self._look(overlay.shape, 2 * len(places) + 2, lines_above)
        if look.size(overlay.shape)[0] < _CAPTION_WIDTH:
            look = self._look(overlay.shape, 2 * len(places) or 2, lines_above)
        cards: list[tuple[str | Text, list[Line]]] = []
        for pattern, (label, place) in places.items():
            (codes,), _ = overlay.marked(values[None], pattern, self._session.threshold)
            (greys,) = overlay.greys(values[None], pattern)
            cards.append((_named(pattern), grid_lines(codes, look, greys)))
            cards.append((f"counts for {label}", shade_lines(place, look, greys)))
        (greys,) = overlay.greys(values[None], None)
        for label, side in zip((why.label, why.rival), both, strict=True):
            if side.pixels is not None:
                cards.append((f"pixels for {label}", shade_lines(side.pixels, look, greys)))
        pair = 2 * (look.size(overlay.shape)[0] + GAP)  # which stay on one row
        return list(side_by_side(cards, (self.room + GAP) // pair * pair or self.room).split())

    def _look(self, shape: tuple[int, int], count: int, lines_above: int) -> Look:
        room = self.room, self.size.height - lines_above + 1
        return self.appearance.fitting(shape, room, count, captions=2)

    def _evidence_line(self, evidence: "Evidence", side: Text, colour: str, full: float) -> Text:
        name = _named(evidence.pattern) if evidence.pattern else evidence.name
        width = min(26, (self.room - side.cell_len) // 2)
        length = max(1, min(24, self.room - width - side.cell_len - 7))
        drawn = bar(abs(evidence.weight) / full, length, ascii=self.appearance.ascii)
        figure = f" {abs(evidence.weight):.2f} "
        return Text.assemble(side, " ", fitted(name, width), figure, (drawn, colour))

    def _take(self, explained: tuple[Case, _Margins | _Sum]) -> None:
        self._shown = explained
        self.redraw()


def _summed(model: "Model", values: Array) -> _Sum:
    return _Sum(model.card(), model.card().tally(values))


def _weighed(model: "Model", values: Array) -> _Margins:
    why, places = model.explain(already_read(values[None], model.schema)), {}
    for label, side in zip((why.label, why.rival), sides(why, 1), strict=True):
        for _, weight, pattern in side.evidence:
            if pattern and why.pixels is not None:
                place = where_it_counted(model, values, why, pattern) * weight
                places[pattern] = str(label), place / (abs(place).max() or 1)
    return _Margins(why, places)


def _named(pattern: Pattern) -> Text:
    return Text.assemble((pattern.regex, "cyan"), (f" {short_scan(pattern.reading)}", "dim"))


class WhySheet(ModalScreen[None]):
    """Why one row got its label."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,enter", "dismiss")]

    def __init__(self, session: Session, case: Case) -> None:
        super().__init__(classes="sheet")
        self._why, self._case = Why(session), case

    def compose(self) -> ComposeResult:
        yield self._why

    def on_mount(self) -> None:
        self._why.set_titles("Why this label?", "esc closes")
        self._why.explain(self._case)
