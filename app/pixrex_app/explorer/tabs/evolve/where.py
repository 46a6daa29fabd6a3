"""Where in the image the pattern on show counts."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from pixrex.arrays import Floats
from pixrex.matching.scans import Pattern
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.grids import centred, shade_legend, shade_lines

if TYPE_CHECKING:
    from pixrex_app.views.overlay import PatternOverlay


class WhereItCounts(Panel):
    """A heat map of how much the matches in each part of the image tell the classes apart."""

    def __init__(self, session: Session) -> None:
        super().__init__("Where it counts", id="where")
        self._session = session
        self._asked: Pattern | None = None
        self._shares: Floats | None = None
        self._worker: Background[Floats] = Background(self, self._take)

    def inputs(self) -> Hashable:
        return self._session.pattern, self._session.overlay, id(self._shares), self.appearance

    def draw(self) -> Lines:
        overlay = cast("PatternOverlay | None", self._session.overlay)
        pattern = cast(Pattern | None, self._session.pattern)
        if overlay and pattern and self._session.view.has_regions and pattern != self._asked:
            self._asked = pattern
            self._worker.submit(lambda: overlay.where_it_counts(pattern))
        if self._shares is None:
            return []
        look = self.appearance.fitting(self._shares.shape, (self.room, self.size.height), 1, 0)
        if (overhang := look.size(self._shares.shape)[1] / self.size.height) > 1:
            look = replace(look, stride=look.stride * overhang)  # a map may be coarser than a glyph
        key = shade_legend(look, ("least", "most"))
        self.set_titles("Where it counts", key if key.cell_len + 4 <= self.room else "")
        return centred(shade_lines(self._shares, look), self.room)

    def _take(self, shares: Floats) -> None:
        self._shares = shares
        self.redraw()
