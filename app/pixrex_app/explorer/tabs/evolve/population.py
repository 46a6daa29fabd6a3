"""The population, and how an individual came about."""

from collections.abc import Hashable, Sequence

from rich.text import Text

from pixrex.evolution.generation import Member
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.wording import fitness_text, genome_text
from pixrex_app.render.births import crossing_lines, labelled, mutating_lines
from pixrex_app.render.text import fitted
from pixrex_app.views.lineage import crossing, made_by, mutating, origin_words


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
        self.set_titles("How it came about", "w: step by step")
        self._session, self._population = session, population

    def inputs(self) -> Hashable:
        return self._population.inputs()

    def draw(self) -> Lines:
        member = self._population.item or next(iter(self._session.members), None)
        if member is None:
            return []
        view = self._session.view
        cross, mutation = crossing(member, view), mutating(member, view)
        lines = crossing_lines(cross) if cross else []
        if mutation:
            lines += [Text(f"Mutation: {mutation.words}", "yellow"), *mutating_lines(mutation)]
        if words := origin_words(member):
            lines += [Text(view.genome(member.genome).written, "cyan"), Text(words)]
        return self.wrapped(*lines, labelled("fitness", fitness_text(member.fitness)))
