"""The Playground tab of a run of rules."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from pixrex.errors import PixrexError, RunError
from pixrex.rules.rule import STEPS, Box, Rule
from pixrex.rules.runs import read_runs
from pixrex.rules.sentences import sentence
from pixrex.settings.schedule import INJECT
from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.playground.box import BoxEditor
from pixrex_app.explorer.widgets.background import Background
from pixrex_app.explorer.widgets.bars import Toolbar, stepper
from pixrex_app.explorer.widgets.panel import Lines, Note, Panel
from pixrex_app.explorer.widgets.text_box import TextBox
from pixrex_app.render.plots import bars

if TYPE_CHECKING:
    from pixrex_app.views.overlay import RuleOverlay

_SYNTAX = "0 blank  1 ink  . any  + {2,4} repeat  ^ $ the box's edges"

Shares = list[tuple[str, float]]  # a label, and how many of its images answer yes


class RulePlaygroundTab(RunTab):
    """Make a rule and see it at work on the training images. It asks whether a regex matches in any
    line of a box. 1{4} along rows asks for four pixels of ink side by side.

    In the regex, 0 is blank, 1 is ink and a dot is either; + and {2,4} repeat; ^ and $ are the
    edges of the box. A whole rule can be typed too, as in 1{4}@rows:2-5,0-7>127.

    Drag on an image to draw the box. Or leave the text with Escape: the arrows then move the box,
    and with Shift they resize it.

    Put the rule into the population to let it breed, or straight on the card, where it stays.
    """

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "scan(1)", "Scan", tooltip="Next scan: rows, columns, diagonals"),
        Binding("ctrl+l", "level(1)", "Next threshold", show=False),
        Binding("ctrl+o", "put('inject')", "To population", tooltip="Let the rule breed"),
        Binding("ctrl+n", "put('adopt')", "To card", tooltip="Put the rule on the card"),
        Binding("escape", "toggle_box", "Box/text", tooltip="Move the box, or type the regex"),
    ]
    _rule: Rule | None = None  # the last that could be matched
    _error: PixrexError | None = None
    _frame: Rule | None = None  # the scan, box and threshold that the typed regex gets
    _tried: object = None

    def compose_body(self) -> ComposeResult:
        self._frame = cast(Rule | None, self.session.pattern)
        first = self._frame.regex if self._frame else "10+1"
        self._box = TextBox(first, "a regex, such as 10+1", select=False)
        self._gallery = BoxEditor(self.session, lambda: self._rule, self._place)
        self._answers = _YesShares()
        self._worker: Background[Shares] = Background(self, self._answers.show)
        with Vertical(id="regex", classes="framed") as frame:
            frame.border_title, frame.border_subtitle = "Your rule's regex", _SYNTAX
            yield self._box
            yield Note("", self._reading, id="reading", wrap=False)
        yield Toolbar(self._controls)
        with Horizontal():
            yield self._gallery
            yield self._answers
        yield Toolbar(self._hints)

    def on_screen_resume(self) -> None:
        if (chosen := cast(Rule | None, self.session.chosen)) and chosen != self._rule:
            self._become(chosen)

    def on_mount(self) -> None:
        self._box.action_end()

    def on_input_changed(self) -> None:
        self.sync()

    def lay_out(self) -> None:
        if (self._box.value, self._frame) != self._tried and self.session.overlay:
            self._try(cast("RuleOverlay", self.session.overlay))
            self._tried = self._box.value, self._frame

    def on_descendant_focus(self) -> None:
        self.sync()

    def action_scan(self, steps: int) -> None:
        if frame := self._frame:
            self._become(frame._replace(scan=cycled(list(STEPS), frame.scan, steps)))

    def action_level(self, steps: int) -> None:
        if (frame := self._frame) and (overlay := cast("RuleOverlay", self.session.overlay)):
            self._become(
                frame._replace(threshold=cycled(overlay.thresholds, frame.threshold, steps))
            )

    def action_put(self, action: str) -> None:
        if self._error or self._rule is None:
            raise self._error or RunError("Type a rule first.")
        self.session.send(action, str(self._rule))
        place = "population" if action == INJECT else "card"
        self.notify(f"{self._rule} joins the {place} in the next generation.")

    def action_toggle_box(self) -> None:
        self.set_focus(self._gallery if self._box.has_focus else self._box)

    def _place(self, box: Box) -> None:
        """A box with no room for a match is not taken."""
        if (rule := self._rule) and read_runs(rule.regex).shortest <= box.longest_line(rule.scan):
            self._become(rule._replace(box=box))
            self.sync()

    def _become(self, rule: Rule) -> None:
        self._frame = rule
        if self._box.value != rule.regex:
            self._box.value = rule.regex
            self._box.action_end()

    def _try(self, overlay: "RuleOverlay") -> None:
        self._error = None
        if not self._box.value.strip():
            self._rule = None
            self._answers.show([])
            return
        try:
            rule = self._frame = Rule.read(self._box.value, self._frame or overlay.usual)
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
        if (frame := self._frame) is None:
            return []
        top, bottom, left, right = frame.box
        return [
            stepper("scan", frame.scan, "screen.scan"),
            stepper("ink above", str(frame.threshold), "screen.level"),
            Text.assemble(
                ("rows ", "dim"), f"{top}-{bottom}", (" columns ", "dim"), f"{left}-{right}"
            ),
        ]

    def _hints(self) -> list[Text]:
        if self._gallery.has_focus:
            return [
                Text(
                    "Arrows move the box; with Shift they resize it. Or drag on an image.", "yellow"
                )
            ]
        return [Text("Drag on an image to draw the box, or press esc and use the arrows.", "dim")]


class _YesShares(Panel, can_focus=True):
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
