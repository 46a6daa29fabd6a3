"""The patterns that the search has kept."""

from collections.abc import Hashable, Sequence

from rich.text import Text

from pixrex.training.findings import BankPattern
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines
from pixrex_app.explorer.widgets.wording import fitness_text, short_scan
from pixrex_app.render.plots import spark
from pixrex_app.render.text import fitted
from pixrex_app.views.escapes import escaped

_BY_CLASS = "by class"  # heads the bars where the classes' initials do not tell them apart


class BankList(ListPanel[BankPattern]):
    """The patterns that are kept, each with its matches by class."""

    def __init__(self, session: Session) -> None:
        super().__init__("Bank: best patterns", id="bank")
        self._session = session

    def items(self) -> Sequence[BankPattern]:
        return self._session.view.bank

    def when_empty(self) -> Sequence[str]:
        return self._session.view.in_place_of_a_bank

    def contents(self) -> Hashable:
        return self._session.moment, self._session.chosen

    def move_to(self, index: int) -> None:
        if bank := self.items():
            self._session.chosen = bank[min(max(index, 0), len(bank) - 1)].pattern
        super().move_to(index)

    def window(self) -> tuple[Lines, int]:
        patterns, chosen = self._session.bank, self._session.chosen
        if self.cursor is None or self.cursor >= len(patterns) or patterns[self.cursor] != chosen:
            self.cursor = patterns.index(chosen) if chosen in patterns else None
        return super().window()

    def heading(self, width: int) -> Text:
        split = self._session.run.split
        initials = "".join(escaped(label)[:1] or " " for label in (split.classes if split else ()))
        if len(initials) >= len(_BY_CLASS) and len(set(initials)) < len(initials):
            initials = _BY_CLASS.ljust(len(initials))
        return self._cells(f"{len(self.items())} kept", "scan", "fitness", initials, width)

    def row(self, item: BankPattern, width: int) -> Text:
        regex = Text.assemble((item.regex, "cyan"), (" (yours)" * item.pinned, "dim"))
        means = item.by_class
        least = min(means, default=0)
        above_least = [mean - least for mean in means]
        bars = Text(spark(above_least, ascii=self.appearance.ascii), "magenta")
        fitness = fitness_text(item.fitness)
        return self._cells(regex, short_scan(item.pattern.reading), fitness, bars, width)

    def _cells(
        self, regex: Text | str, scan: str, fitness: str, by_class: Text | str, width: int
    ) -> Text:
        classes = min(len(by_class), max(10, width - 36))
        figures = f" {scan:<6}{fitness:>6} "
        room = width - classes - len(figures)
        return Text.assemble(fitted(regex, room), figures, fitted(by_class, classes))
