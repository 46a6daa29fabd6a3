"""The population, its islands, and how an individual came about."""

from collections.abc import Hashable, Sequence

from rich.text import Text

from pixrex.evolution.generation import Member, Statistics
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.explorer.widgets.wording import fitness_text, genome_text
from pixrex_app.render.text import fitted
from pixrex_app.views.lineage import made_by, steps

ISLAND_WIDTH = 26


class PopulationList(ListPanel[Member]):
    """The fittest individuals of the generation in view."""

    cursor = None

    def __init__(self, session: Session) -> None:
        super().__init__("Population", id="population")
        self._session = session

    def items(self) -> Sequence[Member]:
        return self._session.members

    def contents(self) -> Hashable:
        return self._session.moment

    def heading(self, width: int) -> Text:
        return Text.assemble(fitted("genome", width - 17), " fitness origin")

    def row(self, item: Member, width: int) -> Text:
        figures = f" {fitness_text(item.fitness):>7} {made_by(item)}"
        return fitted(genome_text(self._session.view.genome(item.genome)), width - 17) + figures


class Lineage(Panel):
    """An individual's parents, and the crossover or mutation that made it of them."""

    def __init__(self, session: Session, population: PopulationList) -> None:
        super().__init__("How it came about", id="lineage")
        self._session, self._population = session, population

    def inputs(self) -> Hashable:
        return self._population.inputs()

    def draw(self) -> Lines:
        member = self._population.item or next(iter(self._session.members), None)
        if member is None:
            return []
        view = self._session.view
        *parents, child = (
            genome_text(view.genome(one)) for one in (*member.parents, member.genome)
        )
        return self.wrapped(
            *(Text.assemble(("parent ", "dim"), parent) for parent in parents),
            *(Text.assemble(("↓ ", "yellow"), step) for step in steps(member, view)),
            Text.assemble(("child  " if parents else "", "dim"), child),
            f"fitness {fitness_text(member.fitness)}",
        )


class Islands(Panel, can_focus=True):
    """Each island's figures and fittest genomes, side by side."""

    def __init__(self, session: Session) -> None:
        super().__init__("Islands", id="islands")
        self._session = session

    def inputs(self) -> Hashable:
        return self._session.moment

    def draw(self) -> Lines:
        generation = self._session.generation
        if generation is None:
            return []
        count = len(generation.islands)
        across = min(count, max(1, self.room // (ISLAND_WIDTH - 8)))
        width = min(2 * ISLAND_WIDTH, self.room // across) - 2
        height = max(6, self.size.height // -(-count // across))
        cards = [
            self._card(number, *island, width, height)
            for number, island in enumerate(
                zip(generation.islands, generation.island_statistics, strict=True), 1
            )
        ]
        if count == 1:
            hint = "One population. Set islands under Parameters (2) to breed several apart."
            return [Text(hint, "dim"), *cards[0][:-1]]
        rows = (cards[first : first + across] for first in range(0, count, across))
        return [spaced(cells) for row in rows for cells in zip(*row, strict=True)]

    def _card(
        self, number: int, members: Sequence[Member], figures: Statistics, width: int, height: int
    ) -> list[Text]:
        lines = [
            Text.assemble((f"Island {number}", "bold"), f": {figures.diversity:.0%} distinct"),
            Text(f"{fitness_text(figures.median)} median", "dim"),
        ]
        distinct = {str(member.genome): member for member in members}.values()
        lines += [
            Text(f"{fitness_text(member.fitness)} ")
            + genome_text(self._session.view.genome(member.genome))
            for member in list(distinct)[: height - len(lines)]
        ]
        return [fitted(line, width) for line in lines + [Text()] * (height - len(lines))]
