"""The Playground tab."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from pixrex.errors import PixrexError, RegexError, RunError
from pixrex.matching.scans import SCANS, Pattern
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.schedule import ADOPT, INJECT
from pixrex_app.explorer.background import Background
from pixrex_app.explorer.cycling import cycled
from pixrex_app.explorer.screens.tab import RunTab
from pixrex_app.explorer.session import Session, bank_pattern
from pixrex_app.explorer.widgets.bars import Toolbar, stepper
from pixrex_app.explorer.widgets.gallery import Gallery
from pixrex_app.explorer.widgets.panel import Lines, Note, Panel, link
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.explorer.wording import fitness_text, paraphrase
from pixrex_app.plots import bars

if TYPE_CHECKING:
    from pixrex.patterns.evaluator import PatternEvaluator, PatternScore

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
    _trial: "PatternEvaluator | None" = None
    _judged: object = None

    def compose_body(self) -> ComposeResult:
        first = self.session.chosen or Pattern("10+1", self._search_settings().scans[0])
        self._valid: Pattern | None = first  # the last that could be matched
        self._scan = first.scan
        self._judge: Background[tuple[Pattern, PatternScore]] = Background(
            self, self._take_verdict, self._take_error
        )
        self._box = TextBox(first.regex, "a regex, such as 10+1", select=False)
        self._gallery = Gallery(self.session, id="tried", pattern=lambda: self._valid)
        self._counts = _Counts(self.session, lambda: bool(self._valid and self.session.imagery))
        with Vertical(id="regex", classes="framed") as frame:
            frame.border_title, frame.border_subtitle = "Your regex (esc leaves the box)", _SYNTAX
            yield self._box
            yield Note("", self._reading, id="reading", wrap=False)
        yield Toolbar(self._controls)
        with Horizontal():
            yield self._gallery
            yield self._counts

    def on_screen_resume(self) -> None:
        if (chosen := self.session.chosen) and chosen != self._valid:
            self._box.value, self._scan = chosen
            self._box.action_end()

    def on_mount(self) -> None:
        self._box.action_end()

    def on_input_changed(self) -> None:
        self.sync()

    def lay_out(self) -> None:
        # In the order of admission, a new pattern leaves the fit to the earlier ones as it is.
        wanted = self._typed, tuple(map(bank_pattern, self.session.admitted))
        if wanted != self._judged and self.session.imagery:
            self._judged = wanted
            self._try(*wanted)

    def action_scan(self, steps: int) -> None:
        self._scan = cycled(SCANS, self._scan, steps)

    def action_put(self, action: str) -> None:
        if not self.session.is_regex_run:
            raise RunError("This run selects features; it takes no regexes.")
        if self._error or self._valid != self._typed:
            raise self._error or RunError("Type a regex first.")
        self.session.send(action, str(self._valid))
        place = "population" if action == INJECT else "bank"
        self.notify(f"{self._typed.regex} joins the {place} in the next generation.", markup=False)

    def action_toggle_box(self) -> None:
        self.set_focus(self._gallery if self._box.has_focus else self._box)

    @property
    def _typed(self) -> Pattern:
        return Pattern(self._box.value, self._scan)

    def _try(self, pattern: Pattern, bank: tuple[Pattern, ...]) -> None:
        """Highlights and errors are quick, and come at once; fitness comes from a worker."""
        imagery, is_new = self.session.imagery, pattern != self._valid
        assert imagery
        self._error = None
        if not pattern.regex:
            self._valid = self._counts.verdict = None
            return
        try:
            imagery.check(pattern)
        except PixrexError as error:
            self._error = error
            return
        self._valid = pattern
        if is_new:
            self.session.chosen = pattern
        job = partial(self._weigh, pattern, bank, self._search_settings())
        self.call_after_refresh(self._judge.submit, job)

    def _search_settings(self) -> EvolveSettings:
        if self.session.is_regex_run:
            return cast(EvolveSettings, self.session.settings_now)
        return EvolveSettings()

    def _weigh(
        self, pattern: Pattern, bank: tuple[Pattern, ...], settings: EvolveSettings
    ) -> "tuple[Pattern, PatternScore]":
        from pixrex.patterns.evaluator import PatternEvaluator

        imagery = self.session.imagery
        assert imagery
        self._trial = self._trial or PatternEvaluator(imagery.feature_map, imagery.split, settings)
        return pattern, self._trial.score(pattern, bank, settings)

    def _take_verdict(self, judged: "tuple[Pattern, PatternScore]") -> None:
        pattern, verdict = judged
        if pattern == self._valid:
            self._counts.verdict = verdict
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
            link("[Put into the population]", f"screen.put('{INJECT}')"),
            link("[Put into the bank]", f"screen.put('{ADOPT}')"),
        ]


class _Counts(Panel, can_focus=True):
    """A pattern's fitness, and a bar for each class."""

    def __init__(self, session: Session, has_pattern: Callable[[], bool]) -> None:
        super().__init__("Matches by class", id="counts")
        self._session, self._has_pattern = session, has_pattern
        self.verdict: PatternScore | None = None

    def inputs(self) -> Hashable:
        return repr(self.verdict), self._has_pattern(), self._session.moment

    def window(self) -> tuple[Lines, int]:
        session, verdict = self._session, self.verdict
        if session.run.split is None or verdict is None:
            return [Text("measuring…" if self._has_pattern() else "", "dim")], 0
        lines = [Text.assemble("fitness ", (fitness_text(verdict.fitness), "bold green"))]
        if session.is_regex_run and (generation := session.generation):
            lines.append(Text(f"fittest bred {fitness_text(generation.statistics.best)}", "dim"))
        if verdict.twin:
            lines.append(Text(f"like the bank's {verdict.twin.regex}", "yellow"))
        lines.append(Text("in the average image:", "dim"))
        rows = list(zip(map(str, session.run.split.classes), verdict.by_class, strict=False))
        chart = bars(
            rows[self.top :][: max(0, self.size.height - len(lines))],
            self.room,
            ascii=self.appearance.ascii,
            value_format=".1f",
            full=max(verdict.by_class),
            colour="magenta",
        )
        return [*lines, *chart.split()], len(lines) + len(rows)
