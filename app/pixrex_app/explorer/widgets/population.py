"""The bank, the population, its islands, and how an individual came about."""

from collections.abc import Hashable, Sequence

from rich.text import Text

from pixrex.arrays import Json
from pixrex.evolution.generation import Member, Statistics
from pixrex_app.explorer.session import Session, bank_pattern
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.explorer.widgets.rows import Rows
from pixrex_app.explorer.wording import fitness_text, genome_text, short_scan
from pixrex_app.fitting import fitted
from pixrex_app.plots import spark

_ORIGINS = {
    "random": "Drawn at random.",
    "copy": "Chosen as a parent, and passed on unchanged.",
    "elite": "Among the best of the last generation, so kept as it was.",
    "migrant": "Came over from the neighbouring island.",
    "injected": "Put in by you.",
    "crossover": "Crossover: it joins parts of two parents.",
}
_BY_CLASS = "by class"  # heads the bars where the classes' initials do not tell them apart
ISLAND_WIDTH = 26


class BankList(Rows[Json]):
    """The patterns that are kept, each with its matches by class."""

    def __init__(self, session: Session) -> None:
        super().__init__("Bank: best patterns", id="bank")
        self._session = session

    def items(self) -> Sequence[Json]:
        return self._session.bank

    def when_empty(self) -> str:
        if not self._session.is_regex_run:
            return "This run selects features. Press 5 to see them."
        return "Every few generations, the most useful new pattern is kept here."

    def contents(self) -> Hashable:
        return self._session.moment, self._session.chosen

    def move_to(self, index: int) -> None:
        if bank := self.items():
            self._session.chosen = bank_pattern(bank[min(max(index, 0), len(bank) - 1)])
        super().move_to(index)

    def window(self) -> tuple[Lines, int]:
        patterns, chosen = list(map(bank_pattern, self.items())), self._session.chosen
        if self.cursor is None or self.cursor >= len(patterns) or patterns[self.cursor] != chosen:
            self.cursor = patterns.index(chosen) if chosen in patterns else None
        return super().window()

    def heading(self, width: int) -> Text:
        split = self._session.run.split
        initials = "".join(str(label)[:1] or " " for label in (split.classes if split else ()))
        if len(initials) >= len(_BY_CLASS) and len(set(initials)) < len(initials):
            initials = _BY_CLASS.ljust(len(initials))
        return self._cells(f"{len(self.items())} kept", "scan", "fitness", initials, width)

    def row(self, item: Json, width: int) -> Text:
        regex = Text.assemble((item["regex"], "cyan"), (" (yours)" * item.get("pinned", 0), "dim"))
        means = item.get("by_class", [])
        least = min(means, default=0)
        above_least = [mean - least for mean in means]
        bars = Text(spark(above_least, ascii=self.appearance.ascii), "magenta")
        fitness = fitness_text(item.get("fitness"))
        return self._cells(regex, short_scan(item["scan"]), fitness, bars, width)

    def _cells(
        self, regex: Text | str, scan: str, fitness: str, by_class: Text | str, width: int
    ) -> Text:
        classes = min(len(by_class), max(10, width - 36))
        figures = f" {scan:<5}{fitness:>7} "
        room = width - classes - len(figures)
        return Text.assemble(fitted(regex, room), figures, fitted(by_class, classes))


class PopulationList(Rows[Member]):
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
        figures = f" {fitness_text(item.fitness):>7} {_made_by(item)}"
        return fitted(genome_text(item.genome), width - 17) + figures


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
        parents = [Text.assemble(("parent ", "dim"), genome_text(one)) for one in member.parents]
        steps = [Text.assemble(("↓ ", "yellow"), step) for step in _steps(member.origin)]
        child = Text.assemble(("child  " if parents else "", "dim"), genome_text(member.genome))
        return self.wrapped(*parents, *steps, child, f"fitness {fitness_text(member.fitness)}")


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
        shelves = (cards[first : first + across] for first in range(0, count, across))
        return [spaced(cells) for shelf in shelves for cells in zip(*shelf, strict=True)]

    def _card(
        self, number: int, members: Sequence[Member], figures: Statistics, width: int, height: int
    ) -> list[Text]:
        lines = [
            Text.assemble((f"Island {number}", "bold"), f": {figures.diversity:.0%} distinct"),
            Text(f"{fitness_text(figures.median)} median", "dim"),
        ]
        distinct = {str(member.genome): member for member in members}.values()
        lines += [
            Text(f"{fitness_text(member.fitness)} ") + genome_text(member.genome)
            for member in list(distinct)[: height - len(lines)]
        ]
        return [fitted(line, width) for line in lines + [Text()] * (height - len(lines))]


def _made_by(member: Member) -> str:
    if member.origin.startswith("crossover"):
        return "crossed" if member.origin == "crossover" else "both"
    return "mutated" if member.origin.startswith("mutation") else member.origin


def _steps(origin: str) -> list[str]:
    return [_ORIGINS.get(step, step[:1].upper() + step[1:]) for step in origin.split(", then ")]
