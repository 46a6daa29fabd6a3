"""The Evolve tab's layout and keys."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Grid

from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.evolve.bank import BankList
from pixrex_app.explorer.tabs.evolve.card import CardList, CardSheet
from pixrex_app.explorer.tabs.evolve.match_strip import MatchStrip
from pixrex_app.explorer.tabs.evolve.population import Islands, Lineage, PopulationList
from pixrex_app.explorer.widgets.curves import CurvePlot
from pixrex_app.views.curves import HISTORY_CURVES

_ROOMY_VIEWS = ((*HISTORY_CURVES, "bank", "population", "lineage"), (*HISTORY_CURVES, "islands"))
_SMALL_VIEWS = (("fitness", "bank"), HISTORY_CURVES[1:], ("population", "lineage"), ("islands",))
_LEAST_LINES = 9  # that the images leave for each row of panels


class EvolveTab(RunTab):
    """A population of regexes is bred, generation by generation. Every few generations the most
    useful one joins the bank, whose match counts become the classifier's features.

    By default, fitness is what a pattern adds to the bank, so it falls as the bank fills, while
    validation accuracy, measured on training rows that the search never fits, rises.

    A pattern's bars show how often it matches each class. Move through the bank or the population
    to see a pattern on the images. Click a plot to look at that generation.

    A run of rules fills a card in place of a bank. A rule asks whether its regex matches in a box,
    and a yes gives points to the classes. c shows the whole card.
    """

    AUTO_FOCUS = "#bank"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "step", "Step", tooltip="Move on by a single generation"),
        Binding("left", "scrub(-1)", "Back", tooltip="Look one generation back"),
        Binding("right", "scrub(1)", "Look one generation ahead", show=False),
        Binding("shift+left", "scrub(-10)", "Look ten generations back", show=False),
        Binding("shift+right", "scrub(10)", "Look ten generations ahead", show=False),
        Binding("v", "next_view", "View", tooltip="Show other panels: plots, population, islands"),
        Binding("c", "card", "Card", tooltip="Show the whole card of a run of rules"),
        Binding("r", "restart", "Restart", tooltip="Start a new run like this one"),
        Binding("escape", "follow", "Show whichever pattern is fittest", show=False),
    ]
    _view = 0

    def compose_body(self) -> ComposeResult:
        session = self.session
        self._population = PopulationList(session)
        self._strip = MatchStrip(session)
        with Container(id="stage"):
            with Grid(id="panels"):
                yield from (CurvePlot(session, name) for name in HISTORY_CURVES)
                yield CardList(session) if session.view.has_card else BankList(session)
                yield self._population
                yield Lineage(session, self._population)
                yield Islands(session)
            yield self._strip

    def lay_out(self) -> None:
        views = _ROOMY_VIEWS if self.is_roomy else _SMALL_VIEWS
        for panel in self.query_one("#panels").children:
            panel.display = panel.id in views[self._view % len(views)]
        member = self._population.item if self._population.has_focus else None
        if member and member.fitness is not None:
            pattern = self.session.view.genome(member.genome).pattern
            self.session.chosen = pattern or self.session.chosen
        split = self.session.run.split
        self._strip.display = split is None or split.train.schema.shape is not None
        self._place_strip()

    def _place_strip(self) -> None:
        """Under the panels; or beside them, if the images are too tall for that."""
        width, height = self._strip.wanted_size(self.explorer.appearance)
        spare = self.app.size.height - 3 - _LEAST_LINES * (1 + self.is_roomy)
        beside = height > spare and width <= self.app.size.width // 2 and not self.is_roomy
        self.query_one("#stage").set_class(beside, "beside")
        if height > spare:  # they are cut anyway, so the panels need not make way for 0s and 1s
            _, height = self._strip.wanted_size(replace(self.explorer.appearance, literal=False))
        styles = self._strip.styles
        styles.width = width if beside else "1fr"
        styles.height = "1fr" if beside else max(3, min(height, spare))

    async def on_opened(self) -> None:
        await self.explorer.action_show("digits")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_idle = action == "card" and not self.session.view.has_card
        return not is_idle and super().check_action(action, parameters)

    def action_card(self) -> None:
        self.app.push_screen(CardSheet(self.session))

    def action_next_view(self) -> None:
        self._view += 1
        self.lay_out()
        lists = [each for each in self.query_one("#panels").displayed_children if each.can_focus]
        self.set_focus(lists[0] if lists else None)

    def action_follow(self) -> None:
        self.session.chosen = self._population.cursor = None
