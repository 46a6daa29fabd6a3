"""Selection at a glance."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
from rich.text import Text

from pixrex.arrays import Floats
from pixrex.errors import RunError
from pixrex.evolution.generation import Generation
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.plots import histogram
from pixrex_app.views.selection_pressure import children_by_rank


class SelectionPanel(Panel):
    """The parents' generation from the fittest to the least fit, with each one's children."""

    def __init__(self, session: Session) -> None:
        super().__init__("Selection", id="parents")
        self._session = session
        self._latest: Generation | None = None  # as a rule, the parents of the next one

    def inputs(self) -> Hashable:
        return self._session.moment

    def draw(self) -> Lines:
        title = self.shortened("Selection: who had children")
        self.set_titles(title, Text("fittest → least fit", "dim"))
        if (generation := self._session.generation) is None:
            return []
        if any(member.origin == "random" for member in self._session.members):
            return self.wrapped(Text("Drawn at random.", "dim"))
        children = self._children(generation)
        if not children.any():
            return self.wrapped(Text("No parents are on record.", "dim"))
        # Each column stands for an equal share of the parents.
        edges = np.linspace(0, len(children), self.room + 1)
        shares = np.diff(np.interp(edges, range(len(children) + 1), [0, *children.cumsum()]))
        has_words = self.size.height > 2
        bars = histogram(shares.tolist(), self.size.height - has_words, ascii=self.appearance.ascii)
        share = children[: len(children) // 4 or 1].sum() / children.sum()
        words = Text.assemble("fittest quarter: ", (f"{share:.0%}", "bold"))
        return [*[words] * has_words, *(Text(line, "green") for line in bars)]

    def _children(self, generation: Generation) -> Floats:
        before, self._latest = self._latest, generation
        if before is None or before.number != generation.number - 1:
            before = None
            with suppress(RunError):  # a damaged snapshot
                before = self._session.run.folder.history.snapshot(generation.number - 1)
        parents = before.members if before else []
        return children_by_rank(parents, self._session.members)
