"""The Playground tab of a run of rules."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from pixrex.errors import PixrexError, RunError
from pixrex.rules.rule import STEPS, Rule
from pixrex.rules.sentences import sentence
from pixrex.settings.schedule import ADOPT, INJECT
from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import Toolbar
from pixrex_app.explorer.widgets.gallery import Gallery
from pixrex_app.explorer.widgets.panel import Lines, Note, Panel, link
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.render.plots import bars

if TYPE_CHECKING:
    from pixrex_app.views.overlay import RuleOverlay

_SYNTAX = "REGEX@SCAN:TOP-BOTTOM,LEFT-RIGHT>THRESHOLD, or only the start of that"

Shares = list[tuple[str, float]]  # a label, and how many of its images answer yes


class RulePlaygroundTab(RunTab):
    """Type a rule and see it at work on the training images. 1{4}@rows:2-5,0-7>127 asks for four
    pixels of ink in a row, within rows 2 to 5 and columns 0 to 7, where ink is a value above 127.

    In the regex, 0 is blank, 1 is ink and a dot is either; + * ? and {2,4} repeat; ^ and $ are the
    edges of the box. Put the rule into the population to let it breed, or straight on the card,
    where it stays.

    Escape leaves the text box, so that the number keys change tabs again.
    """

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "scan", "Scan", tooltip="Next scan: rows, columns, diagonals"),
        Binding("ctrl+o", "put('inject')", "To population", tooltip="Let the rule breed"),
        Binding("ctrl+n", "put('adopt')", "To card", tooltip="Put the rule on the card"),
        Binding("escape", "toggle_box", "Text box", tooltip="Leave the text box, or return to it"),
    ]
    _rule: Rule | None = None  # the last that could be matched
    _error: PixrexError | None = None
    _tried: str | None = None

    def compose_body(self) -> ComposeResult:
        first = str(self.session.pattern or "10+1")
        self._box = TextBox(first, "a rule, such as 10+1", select=False)
        self._gallery = Gallery(self.session, id="tried", pattern=lambda: self._rule)
        self._answers = _Answers()
        self._worker: Background[Shares] = Background(self, self._answers.show)
        with Vertical(id="regex", classes="framed") as frame:
            frame.border_title, frame.border_subtitle = "Your rule (esc leaves the box)", _SYNTAX
            yield self._box
            yield Note("", self._reading, id="reading", wrap=False)
        yield Toolbar(self._controls)
        with Horizontal():
            yield self._gallery
            yield self._answers

    def on_screen_resume(self) -> None:
        if (chosen := self.session.chosen) and chosen != self._rule:
            self._type(str(chosen))

    def on_mount(self) -> None:
        self._box.action_end()

    def on_input_changed(self) -> None:
        self.sync()

    def lay_out(self) -> None:
        if self._box.value != self._tried and self.session.overlay:
            self._tried = self._box.value
            self._try(cast("RuleOverlay", self.session.overlay))

    def action_scan(self) -> None:
        if self._rule:
            self._type(str(self._rule._replace(scan=cycled(list(STEPS), self._rule.scan, 1))))

    def action_put(self, action: str) -> None:
        if self._error or self._rule is None:
            raise self._error or RunError("Type a rule first.")
        self.session.send(action, str(self._rule))
        place = "population" if action == INJECT else "card"
        self.notify(f"{self._rule} joins the {place} in the next generation.")

    def action_toggle_box(self) -> None:
        self.set_focus(self._gallery if self._box.has_focus else self._box)

    def _type(self, text: str) -> None:
        self._box.value = text
        self._box.action_end()

    def _try(self, overlay: "RuleOverlay") -> None:
        self._error = None
        if not self._box.value.strip():
            self._rule = None
            self._answers.show([])
            return
        try:
            rule = Rule.read(self._box.value, overlay.usual)
            rule.check(overlay.shape, overlay.thresholds)
        except PixrexError as error:
            self._error = error
            return
        self._rule = self.session.chosen = rule
        self._worker.submit(
            lambda: [
                (str(label), float((overlay.heat(target, rule, None)[1] > 0).mean()))
                for target, label in enumerate(overlay.split.classes)
            ]
        )

    def _reading(self) -> list[Text]:
        """Under the box: the rule in words, or what is wrong with it."""
        if self._error:
            return [Text(str(self._error), "bold red")]
        overlay = self.session.overlay
        return [Text(sentence(self._rule, overlay.shape) if self._rule and overlay else "", "dim")]

    def _controls(self) -> list[Text]:
        return [
            link("[Next scan]", "screen.scan"),
            link("[To population]", f"screen.put('{INJECT}')"),
            link("[To card]", f"screen.put('{ADOPT}')"),
        ]


class _Answers(Panel, can_focus=True):
    """A bar for each class."""

    def __init__(self) -> None:
        super().__init__("Yes, by class", id="counts")
        self._shares: Shares = []

    def show(self, shares: Shares) -> None:
        self._shares = shares
        self.redraw()

    def inputs(self) -> Hashable:
        return tuple(self._shares)

    def draw(self) -> Lines:
        if not self._shares:
            return []
        ascii = self.appearance.ascii
        chart = bars(
            self._shares, self.room, ascii=ascii, value_format=".0%", full=1, colour="magenta"
        )
        return list(chart.split())
