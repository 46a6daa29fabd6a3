"""The whole population at a glance, island by island."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import ClassVar

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region

from pixrex.evolution.generation import Generation, Member
from pixrex.evolution.lineage import Birth
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.explorer.widgets.wording import fitness_text, genome_text
from pixrex_app.render.grids import Line
from pixrex_app.render.population import Cell, CellGrid, cell_lines, fitness_cell, founder_cell
from pixrex_app.render.text import fitted

_LEAST_WIDTH = 17  # of an island
_GAP = 2
_HEADING_LINES = 2


class Islands(Panel, can_focus=True):
    """A cell for each individual. One family's takeover shows as one colour spreading."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "recolour", "Colours", tooltip="Colour by ancestor, or by fitness"),
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("enter", "screen.birth", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__("Population", id="islands")
        self._session = session
        self._wants_founders = True
        self._cursor = 0  # among the cells of all islands
        self._maps: list[tuple[Region, CellGrid, range]] = []  # and the cells that each one holds

    @property
    def item(self) -> Member | None:
        """The individual under the cursor."""
        members = list(chain(*self._islands()))
        return members[min(self._cursor, len(members) - 1)] if members else None

    def inputs(self) -> Hashable:
        return self._session.moment, self._by_founder, self._cursor, self.appearance

    def draw(self) -> Lines:
        if (generation := self._session.generation) is None or (chosen := self.item) is None:
            return []
        islands = self._islands()
        cells = self._cells(list(chain(*islands)))
        across = min(len(islands), max(1, self.room // (_LEAST_WIDTH + _GAP)))
        width = (self.room + _GAP) // across - _GAP
        height = (self.size.height - 1) // math.ceil(len(islands) / across) - _HEADING_LINES
        look = self.appearance.look((1, 1))
        grid = CellGrid.fitting(len(islands[0]), width, height, look)
        words = genome_text(self._session.view.genome(chosen.genome))
        lines: list[Text | Line] = [spaced([f"▸ {fitness_text(chosen.fitness)}", words], 1)]
        self._maps, first = [], 0
        for start in range(0, len(islands), across):
            numbers, drawings = range(len(islands))[start : start + across], []
            headings = (_heading(generation, number, width) for number in numbers)
            lines += [spaced(parts, _GAP) for parts in zip(*headings, strict=True)]
            for column, number in enumerate(numbers):
                places = range(first, first := first + len(islands[number]))
                own = cells[places.start : places.stop]
                drawing = cell_lines(own, grid, look, self._cursor - places.start)
                region = Region(column * (width + _GAP), len(lines), width, len(drawing))
                self._maps.append((region, grid, places))
                drawings.append(drawing)
            lines += _abreast(drawings, width + _GAP)
        self._describe(generation)
        return lines

    def action_recolour(self) -> None:
        self._wants_founders = not self._wants_founders

    def action_move(self, steps: int) -> None:
        count = sum(map(len, self._islands()))
        self._cursor = max(0, min(min(self._cursor, count - 1) + steps, count - 1))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            x, y = offset.x, offset.y + self.top
            for region, grid, places in self._maps:
                if region.contains(x, y):
                    place = grid.place_at(x - region.x, y - region.y)
                    self._cursor = places[min(place, len(places) - 1)]
                    self.redraw()

    @property
    def _by_founder(self) -> bool:
        """Runs of format 1, and searches that do not breed, have no founders."""
        generation = self._session.generation
        return self._wants_founders and bool(generation and generation.islands[0][0].founder)

    def _islands(self) -> list[Sequence[Member]]:
        """Each with its fittest first; or family by family, the largest first."""
        generation = self._session.generation
        islands = generation.islands if generation else ()
        return [_by_family(island) if self._by_founder else island for island in islands]

    def _cells(self, members: Sequence[Member]) -> list[Cell]:
        if self._by_founder:
            return [founder_cell(member.founder) for member in members if member.founder]
        known = [member.fitness for member in members if member.fitness is not None] or [0]
        low, spread, look = min(known), max(known) - min(known), self.appearance.look((1, 1))
        above = (0 if each.fitness is None else each.fitness - low for each in members)
        return [fitness_cell(height / spread if spread else 1, look) for height in above]

    def _describe(self, generation: Generation) -> None:
        shown, size = (
            len(generation.members),
            self._session.run.settings.at(generation.number).population,
        )
        who = f"The fittest {shown} of {size:,}" if shown < size else f"All {shown}"
        colouring, other = ("ancestor", "fitness") if self._by_founder else ("fitness", "ancestor")
        key = "a family descends from one random genome" if self._by_founder else "fittest first"
        self.set_titles(f"{who}, by {colouring}: {key}", f"a: by {other}  w: its birth")


def _by_family(island: Sequence[Member]) -> list[Member]:
    ranks = {founder: rank for rank, (founder, _) in enumerate(_families(island).most_common())}
    return sorted(island, key=lambda member: ranks[member.founder])


def _families(island: Sequence[Member]) -> Counter[Birth | None]:
    return Counter(member.founder for member in island)


def _heading(generation: Generation, number: int, width: int) -> tuple[Text, Text]:
    island, figures = generation.islands[number], generation.island_statistics[number]
    families = _families(island)
    name = f"Island {number + 1}" if len(generation.islands) > 1 else "One island"
    largest = max(families.values()) / len(island)
    facts = [
        f"{len(families)} famil{'y' if len(families) == 1 else 'ies'}",
        f"largest {largest:.0%}",
    ]
    facts = [*facts * (None not in families), f"{figures.diversity:.0%} distinct"]
    while len(facts) > 1 and len(", ".join(facts)) > width:
        facts.pop()
    title = Text.assemble((name, "bold"), f" {'best ' * (width > 22)}{fitness_text(figures.best)}")
    return fitted(title, width), fitted(Text(", ".join(facts), "dim"), width)


def _abreast(drawings: Sequence[list[Line]], width: int) -> list[Line]:
    height = max(map(len, drawings))
    boxes = (Segment.set_shape(drawing, width, height) for drawing in drawings)
    return [list(chain(*parts)) for parts in zip(*boxes, strict=True)]
