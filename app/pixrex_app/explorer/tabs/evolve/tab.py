"""The Evolve tab's layout and keys."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.geometry import Region

from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from pixrex.settings.rules import FIRST_LESSON
from pixrex_app.explorer.state.draft import source_of
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.evolve.bank import BankList
from pixrex_app.explorer.tabs.evolve.birth import BirthSheet
from pixrex_app.explorer.tabs.evolve.card import CardList, CardSheet
from pixrex_app.explorer.tabs.evolve.islands import Islands
from pixrex_app.explorer.tabs.evolve.layout import Contents, Places, roomy_views, small_views
from pixrex_app.explorer.tabs.evolve.match_strip import MatchStrip, PatternWording
from pixrex_app.explorer.tabs.evolve.population import Lineage, PopulationList
from pixrex_app.explorer.tabs.evolve.selection import SelectionPanel
from pixrex_app.explorer.tabs.evolve.where import WhereItCounts
from pixrex_app.explorer.widgets.curves import CurvePlot
from pixrex_app.explorer.widgets.dialogs import Question
from pixrex_app.views.curves import HISTORY_CURVES
from pixrex_app.views.matches import example_count

_BARS = 3  # lines above and below the stage
_SEARCHES: dict[str, dict[str, Any]] = {
    "Scorecard": FIRST_LESSON,
    "Patterns": {},
    "Blog": {"preset": "blog"},
}
_SEARCHES_TEXT = """Scorecard: a few readable rules, beside blind search.
Patterns: a bank of regexes for a more accurate classifier.
Blog: patterns as in Guo's original experiment."""


class EvolveTab(RunTab):
    """A population of regexes is bred, generation by generation, and the most useful are kept.

    A rule asks whether its regex matches in a box, and a yes gives points to the classes. Every few
    generations one joins the card, and accuracy rises. It is measured on training rows that the
    search never fits. Blind search draws as many rules at random, and breeds none. Under each image
    are its class, the rule's answer, and the points that a yes gives that class.

    A pattern's matches are counted all over the image. Kept patterns make up the bank, where bars
    show how often each matches each class.

    Fitness is what one more would add, so it falls as the card or the bank fills. Selection shows
    the last generation from the fittest to the least fit, and how many children each had.

    Move through a list to see its rules or patterns on the images. Click a plot to look at that
    generation.
    """

    AUTO_FOCUS = "#bank"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "step", "Step", tooltip="Move on by a single generation"),
        Binding("left", "scrub(-1)", "Back", tooltip="Look one generation back"),
        Binding("right", "scrub(1)", "Look one generation ahead", show=False),
        Binding("shift+left", "scrub(-10)", "Look ten generations back", show=False),
        Binding("shift+right", "scrub(10)", "Look ten generations ahead", show=False),
        Binding("v", "next_view", "View", tooltip="Show other panels: plots, population, islands"),
        Binding("w", "birth", "Birth", tooltip="Show how the chosen one was born, step by step"),
        Binding("g", "glance", "Show the whole population at a glance", show=False),
        Binding("c", "card", "Card", tooltip="Show the whole card of a run of rules"),
        Binding("n", "new", "New", tooltip="Start another kind of search: rules, patterns, blog"),
        Binding("r", "restart", "Restart", show=False, tooltip="Start a new run like this one"),
        Binding("escape", "follow", "Show the newest rule, or the fittest pattern", show=False),
    ]
    _view = 0
    _placed: Places | None = None

    def compose_body(self) -> ComposeResult:
        session = self.session
        self._population = PopulationList(session)
        self._view = 1 if session.trunk else 0  # a branch is compared on fitness and diversity
        with Container(id="stage"):
            yield from (CurvePlot(session, name) for name in HISTORY_CURVES)
            yield CardList(session) if session.view.has_card else BankList(session)
            yield self._population
            yield Lineage(session, self._population)
            yield Islands(session)
            yield SelectionPanel(session)
            yield WhereItCounts(session)
            yield PatternWording(session)
            yield MatchStrip(session)

    def lay_out(self) -> None:
        member = self._population.item if self._population.has_focus else None
        if member and member.fitness is not None:
            pattern = self.session.view.genome(member.genome).pattern
            self.session.chosen = pattern or self.session.chosen
        if (places := self._places()) != self._placed:
            self._placed = places
            for panel in self.query_one("#stage").children:
                place = places.get(str(panel.id))
                panel.display = bool(place)
                if place:
                    panel.styles.offset = place.offset
                    panel.styles.width, panel.styles.height = place.size

    def _places(self) -> Places:
        split, (width, height) = self.session.run.split, self.app.size
        shape = split.train.schema.shape if split else None
        images = 0 if split and not shape else example_count(len(split.classes) if split else 1)
        contents = Contents(
            self.explorer.appearance,
            shape,
            images,
            self.session.view.has_regions,
            split is None or bool(split.validation.any()),
            self._population.has_focus,
        )
        stage = Region(0, 0, width, max(0, height - _BARS))
        views = (roomy_views if self.is_roomy else small_views)(stage, contents)
        return views[self._view % len(views)]

    def on_descendant_focus(self) -> None:
        self.sync()

    async def on_opened(self) -> None:
        await self.explorer.action_show("digits")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_idle = action == "card" and not self.session.view.has_card
        return not is_idle and super().check_action(action, parameters)

    def action_new(self) -> None:
        def start(answer: str | None) -> None:
            if answer:
                values = source_of(self.session.run.settings) | _SEARCHES[answer]
                self.explorer.start(with_preset(EvolveSettings, values), ask=False)

        title = "Start another search on this data"
        self.app.push_screen(Question(title, _SEARCHES_TEXT, list(_SEARCHES)), start)

    def action_birth(self) -> None:
        chooser = self.focused if isinstance(self.focused, PopulationList | Islands) else None
        self.app.push_screen(BirthSheet(self.session, chooser.item if chooser else None))

    def action_glance(self) -> None:
        """The population's map is in the last view. From there, this returns to the first."""
        islands = self.query_one(Islands)
        self._view = -1 if islands.has_focus else -2
        self.action_next_view()

    def action_card(self) -> None:
        self.app.push_screen(CardSheet(self.session))

    def action_next_view(self) -> None:
        self._view += 1
        self.lay_out()
        lists = [each for each in self.query_one("#stage").displayed_children if each.can_focus]
        self.set_focus(lists[0] if lists else None)

    def action_follow(self) -> None:
        self.session.chosen = self._population.cursor = None
