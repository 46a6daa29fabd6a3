"""Why an image or a row got its label."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from pixrex.arrays import Array
from pixrex.errors import PixrexError
from pixrex.matching.scans import Pattern
from pixrex_app.explorer.background import Background
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.wording import fitted, short_scan
from pixrex_app.grids import grid_lines, shade_lines, side_by_side
from pixrex_app.plots import bar

if TYPE_CHECKING:
    from pixrex.models.explanation import Evidence, Explanation

SHOWN_EVIDENCE = 4  # on each side


class Why(Panel, can_focus=True):
    """The evidence for a label and for the runner-up: on the pixels, and by pattern or column."""

    def __init__(self, session: Session) -> None:
        super().__init__("Why", id="why")
        self._session = session
        self._shown: tuple[Array, str, Explanation] | None = None
        self._worker: Background[tuple[Array, str, Explanation]] = Background(self, self._take)
        self._is_wanted = False

    def explain(self, values: Array | None, truth: str = "") -> None:
        """Work out the explanation of one row, and show it when it is ready."""
        model = self._session.model
        self._is_wanted = values is not None
        if model and values is not None:
            self._worker.submit(lambda: (values, truth, model.explain(values)))

    def inputs(self) -> Hashable:
        return id(self._shown), self._is_wanted, self._session.imagery, self.appearance

    def draw(self) -> Lines:
        if self._shown is None or not self._is_wanted:
            return [Text("working it out…" * self._is_wanted, "dim")]
        values, truth, why = self._shown
        verdict = Text.assemble(
            "Read as ",
            (str(why.label), "bold green"),
            ", ahead of ",
            (str(why.rival), "bold yellow"),
            f" by {why.margin:.2f}.",
            f" Its label is {truth}." if truth else "",
        )
        for_label = [each for each in why.evidence if each.weight > 0][:SHOWN_EVIDENCE]
        for_rival = [each for each in why.evidence[::-1] if each.weight < 0][:SHOWN_EVIDENCE]
        full = max((abs(each.weight) for each in why.evidence), default=0) or 1
        line = partial(self._evidence_line, full=full)
        return [
            *self.wrapped(verdict),
            *self._pictures(values, why),
            *(line(each, f"for {why.label}", "green") for each in for_label),
            *(line(each, f"for {why.rival}", "yellow") for each in for_rival),
        ]

    def _pictures(self, values: Array, why: "Explanation") -> Lines:
        imagery = self._session.imagery
        if imagery is None or why.pixels is None:
            return []
        look, strongest = self.appearance.look(imagery.shape), why.evidence[0].pattern
        (codes,), _ = imagery.marked(values[None], strongest, self._session.threshold)
        shares = why.pixels / (abs(why.pixels).max() or 1)
        cards = [
            (_named(strongest) if strongest else "the image", grid_lines(codes, look)),
            (f"pixels for {why.label}", shade_lines(shares, look)),
            (f"pixels for {why.rival}", shade_lines(-shares, look)),
        ]
        return list(side_by_side(cards, self.room).split())

    def _evidence_line(self, evidence: "Evidence", side: str, colour: str, full: float) -> Text:
        name = _named(evidence.pattern) if evidence.pattern else evidence.name
        width = min(26, self.room // 2)
        length = max(1, min(24, self.room - width - 14))
        drawn = bar(abs(evidence.weight) / full, length, ascii=self.appearance.ascii)
        return Text.assemble(
            fitted(side, 7), fitted(name, width), f" {abs(evidence.weight):.2f} ", (drawn, colour)
        )

    def _take(self, outcome: "tuple[Array, str, Explanation] | PixrexError") -> None:
        if isinstance(outcome, PixrexError):
            self.explorer.complain(outcome)
        else:
            self._shown = outcome
            self.redraw()


def _named(pattern: Pattern) -> Text:
    return Text.assemble((pattern.regex, "cyan"), (f" {short_scan(pattern.scan)}", "dim"))
