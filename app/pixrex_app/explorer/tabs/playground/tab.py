"""The Playground tab's layout and keys."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from pixrex.errors import PixrexError, RegexError, RunError
from pixrex.matching.scans import PLANES, SCANS, Pattern
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.schedule import ADOPT, INJECT
from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.playground.counts import ClassCounts
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import Toolbar, stepper
from pixrex_app.explorer.widgets.gallery import ExampleGallery
from pixrex_app.explorer.widgets.panel import Note, link
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.views.paraphrase import paraphrase

if TYPE_CHECKING:
    from pixrex.patterns.evaluator import PatternEvaluator, PatternScore
    from pixrex_app.views.overlay import PatternOverlay

_SYNTAX = "0 blank  1 ink  . any  + * ? {2,4} repeat  ( | ) group  ^ $ ends"


class PlaygroundTab(RunTab):
    """Type a regex and see it at work on the training images. 0 is blank, 1 is ink and a dot is
    either; + * ? and {2,4} repeat; ( ) group; | is "or"; ^ and $ are the ends of a line.

    Its fitness is what the search would give it against the bank as it now stands. Put it into the
    population to let it breed, or straight into the bank, where it stays.

    Escape leaves the text box, so that the number keys change tabs again.
    """

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "scan(1)", "Scan", tooltip="Next scan: rows, columns, diagonals, flat"),
        Binding("ctrl+l", "plane(1)", "Plane", show=False, tooltip="Grey levels or local contrast"),
        Binding(
            "ctrl+o",
            "put('inject')",
            "To population",
            tooltip="Put the regex into the population",
        ),
        Binding("ctrl+n", "put('adopt')", "To bank", tooltip="Put the regex into the bank"),
        Binding("escape", "toggle_box", "Text box", tooltip="Leave the text box, or return to it"),
    ]
    _error: PixrexError | None = None
    _evaluator: "PatternEvaluator | None" = None
    _tried: object = None

    def compose_body(self) -> ComposeResult:
        first = self._chosen or Pattern("10+1", self._search_settings().scans[0])
        self._valid: Pattern | None = first  # the last that could be matched
        self._scan, self._plane = first.scan, first.plane
        self._scorer: Background[tuple[Pattern, PatternScore]] = Background(
            self, self._take_score, self._take_error
        )
        self._box = TextBox(first.regex, "a regex, such as 10+1", select=False)
        self._gallery = ExampleGallery(self.session, id="tried", pattern=lambda: self._valid)
        self._counts = ClassCounts(self.session, lambda: bool(self._valid and self.session.overlay))
        with Vertical(id="regex", classes="framed") as frame:
            frame.border_title, frame.border_subtitle = "Your regex (esc leaves the box)", _SYNTAX
            yield self._box
            yield Note("", self._reading, id="reading", wrap=False)
        yield Toolbar(self._controls)
        with Horizontal():
            yield self._gallery
            yield self._counts

    def on_screen_resume(self) -> None:
        if (chosen := self._chosen) and chosen != self._valid:
            self._box.value, self._scan, self._plane = chosen
            self._box.action_end()

    def on_mount(self) -> None:
        self._box.action_end()

    def on_input_changed(self) -> None:
        self.sync()

    def lay_out(self) -> None:
        # In the order of admission, a new pattern leaves the fit to the earlier ones as it is.
        wanted = self._typed, tuple(each.pattern for each in self.session.view.admitted)
        if wanted != self._tried and self.session.overlay:
            self._tried = wanted
            self._try(*wanted)

    def action_scan(self, steps: int) -> None:
        self._scan = cycled(SCANS, self._scan, steps)

    def action_plane(self, steps: int) -> None:
        self._plane = cycled(PLANES, self._plane, steps)

    def action_put(self, action: str) -> None:
        if not self.session.view.takes_regexes:
            raise RunError("This run breeds no bank of patterns, so it takes no regexes.")
        if self._error or self._valid != self._typed:
            raise self._error or RunError("Type a regex first.")
        self.session.send(action, str(self._valid))
        place = "population" if action == INJECT else "bank"
        self.notify(f"{self._typed.regex} joins the {place} in the next generation.")

    def action_toggle_box(self) -> None:
        self.set_focus(self._gallery if self._box.has_focus else self._box)

    @property
    def _chosen(self) -> Pattern | None:
        return cast(Pattern | None, self.session.chosen)  # a run of rules has a tab of its own

    @property
    def _overlay(self) -> "PatternOverlay":
        return cast("PatternOverlay", self.session.overlay)

    @property
    def _typed(self) -> Pattern:
        return Pattern(self._box.value, self._scan, self._plane)

    def _try(self, pattern: Pattern, bank: tuple[Pattern, ...]) -> None:
        """Highlights and errors are quick, and come at once; fitness comes from a worker."""
        overlay, is_new = self._overlay, pattern != self._valid
        self._error = None
        if not pattern.regex:
            self._valid = self._counts.score = None
            return
        try:
            overlay.check(pattern)
        except PixrexError as error:
            self._error = error
            return
        self._valid = pattern
        if is_new:
            self.session.chosen = pattern
        job = partial(self._score, pattern, bank, self._search_settings())
        self.call_after_refresh(self._scorer.submit, job)

    def _search_settings(self) -> EvolveSettings:
        return self.session.view.regex_settings(self.session.settings_now)

    def _score(
        self, pattern: Pattern, bank: tuple[Pattern, ...], settings: EvolveSettings
    ) -> "tuple[Pattern, PatternScore]":
        from pixrex.patterns.evaluator import PatternEvaluator

        overlay = self._overlay
        self._evaluator = self._evaluator or PatternEvaluator(
            overlay.binarizer.feature_map, overlay.split, settings
        )
        return pattern, self._evaluator.score(pattern, bank, settings)

    def _take_score(self, scored: "tuple[Pattern, PatternScore]") -> None:
        pattern, score = scored
        if pattern == self._valid:
            self._counts.score = score
            self._counts.redraw()

    def _take_error(self, error: PixrexError) -> None:
        self._error = error
        self.explorer.sync()

    def _reading(self) -> list[Text]:
        """Under the box: the regex in words, or a pointer to what is wrong with it."""
        error = self._error
        if error is None:
            return [Text(paraphrase(self._box.value) if self._box.value else "", "dim")]
        if not isinstance(error, RegexError):
            return [Text(str(error), "bold red")]
        column = max(0, error.position - self._box.scroll_offset.x)
        if column > len(error.cause):
            return [Text(f"{error.cause} ^".rjust(column + 1), "bold red")]
        return [Text(f"{' ' * column}^ {error.cause}", "bold red")]

    def _controls(self) -> list[Text]:
        return [
            stepper("scan", self._scan, "screen.scan"),
            stepper("plane", self._plane, "screen.plane"),
            link("[To population]", f"screen.put('{INJECT}')"),
            link("[To bank]", f"screen.put('{ADOPT}')"),
        ]
