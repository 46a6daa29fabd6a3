"""The Digits tab's layout and keys."""

from typing import ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from pixrex.errors import RunError
from pixrex_app.explorer.state.cycling import cycled
from pixrex_app.explorer.state.image_subset import ImageSubset
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.digits.panels import Figure, HeatMaps, ScannedText
from pixrex_app.explorer.widgets.bars import Toolbar, choices, stepper
from pixrex_app.explorer.widgets.gallery import Browser
from pixrex_app.explorer.widgets.panel import link
from pixrex_app.explorer.widgets.why import WhySheet
from pixrex_app.views.escapes import escaped

_VIEWS = ("gallery", "heat", "figure")


class DigitsTab(RunTab):
    """The training images as the regexes see them, with one pattern's matches marked. Beside them
    is the image under the cursor, as the strings that are scanned.

    Where the run straightens slanted glyphs before matching, they are shown upright. Large images
    are drawn small; z shows every pixel, and Shift with an arrow moves within the image.

    The heat map shows where in each class the pattern matches. The figure shows the bank's best
    patterns on the same images. Moving the threshold changes only what you see, not the run.

    In a run of rules, p goes through the card, and a rule's box is marked along with its matches.

    Once the run has finished, you can see the test images that it got wrong, and Enter says why an
    image gets its label.
    """

    AUTO_FOCUS = "#gallery"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pattern(1)", "Pattern", tooltip="Next pattern of the bank"),
        Binding("P", "pattern(-1)", "Previous pattern of the bank", show=False),
        Binding("c", "filter(1)", "Class", tooltip="Show only the next class"),
        Binding("C", "filter(-1)", "Show only the previous class", show=False),
        Binding("t", "threshold(1)", "Raise the threshold", show=False),
        Binding("T", "threshold(-1)", "Lower the threshold", show=False),
        Binding("m", "mistakes", "Only the mistakes, or all training images", show=False),
        Binding("v", "next_view", "View", tooltip="Next view: gallery, heat map, figure"),
        Binding("b", "app.toggle_look('literal')", "0/1", tooltip="Pixels as blocks, or 0 and 1"),
    ]
    _view = _VIEWS[0]
    _target: int | None = None
    _only_mistakes = False
    _filtered_by: object = None

    def compose_body(self) -> ComposeResult:
        self._browser = Browser(self.session, id="gallery")
        yield Toolbar(self._view_controls)
        yield Toolbar(self._filter_controls)
        with Horizontal():
            yield self._browser
            yield ScannedText(self.session, self._browser)
            yield HeatMaps(self.session)
            yield Figure(self.session, self._browser)

    def lay_out(self) -> None:
        self._filter()
        browser, heat, figure = self._browser, self.query_one(HeatMaps), self.query_one(Figure)
        scanned = self.query_one(ScannedText)
        browser.display = scanned.display = self._view == "gallery"
        heat.display, figure.display = self._view == "heat", self._view == "figure"
        width = self.app.size.width
        spare = width - self.explorer.appearance.look(browser.shape).size(browser.shape)[0] - 3
        longest = 0 if self.session.view.has_card else browser.shape[1] + 14  # a box is small
        wanted = max(min(longest, width * 2 // 5), width // 4)
        scanned.styles.width = max(18, min(spare, wanted))

    def on_opened(self) -> None:
        subset, row = self._browser.subset, self._browser.row
        if self.session.model is None or subset is None or row is None:
            self.notify("Once the run has finished, Enter says why an image gets its label.")
        else:
            self.app.push_screen(WhySheet(self.session, subset.case(row)))

    def action_pattern(self, steps: int) -> None:
        if bank := self.session.bank:
            self.session.chosen = cycled(bank, self.session.pattern, steps)

    def action_filter(self, steps: int) -> None:
        if split := self.session.run.split:
            self._target = cycled([None, *range(len(split.classes))], self._target, steps)

    def action_mistakes(self) -> None:
        if self.session.run.result is None:
            raise RunError("There are no mistakes to show until the run has finished.")
        self._only_mistakes = not self._only_mistakes

    def action_threshold(self, steps: int) -> None:
        if overlay := self.session.overlay:
            session = self.session
            session.threshold = overlay.moved(session.pattern, session.threshold, steps)

    def action_view(self, name: str) -> None:
        self._view = name
        self.lay_out()
        self.set_focus(self.query_one(f"#{name}"))

    def action_next_view(self) -> None:
        self.action_view(cycled(_VIEWS, self._view, 1))

    def _filter(self) -> None:
        """Keep the subset true to the filters, and to a model that an extended run replaces."""
        self._only_mistakes &= self.session.run.result is not None
        predicted = self._only_mistakes and id(self.session.predictions)
        filtered_by = self.session.overlay, self._target, predicted
        if filtered_by != self._filtered_by:
            self._filtered_by = filtered_by
            self._browser.show(self._subset())

    def _subset(self) -> ImageSubset | None:
        if (overlay := self.session.overlay) is None:
            return None
        split, target = overlay.split, self._target
        if not self._only_mistakes:
            return ImageSubset(
                overlay.order if target is None else overlay.rows_of(target), split.train
            )
        if (predicted := self.session.predictions) is None:
            return ImageSubset(np.empty(0, int), split.test)
        wanted = predicted != split.test.labels
        if target is not None:
            wanted &= split.test.labels == split.classes[target]
        return ImageSubset(np.flatnonzero(wanted), split.test, predicted)

    def _view_controls(self) -> list[Text]:
        bank, pattern = self.session.bank, self.session.pattern
        place = f"{bank.index(pattern) + 1} of {len(bank)}" if pattern in bank else "not kept"
        pixels = "0/1" if self.explorer.appearance.literal else "blocks"
        return [
            choices(_VIEWS, self._view, "screen.view"),
            stepper("rule" if self.session.view.has_card else "pattern", place, "screen.pattern"),
            Text.assemble(("pixels ", "dim"), link(pixels, "app.toggle_look('literal')", "bold")),
        ]

    def _filter_controls(self) -> list[Text]:
        if (overlay := self.session.overlay) is None:
            return []
        label = "all" if self._target is None else escaped(overlay.split.classes[self._target])
        count, rows = self._browser.card_count(), "test" if self._only_mistakes else "training"
        level = overlay.level(self.session.pattern, self.session.threshold)
        return [
            stepper("class", label, "screen.filter"),
            stepper("ink above", f"{level:.4g}", "screen.threshold"),
            link(f"[{'x' if self._only_mistakes else ' '}] mistakes", "screen.mistakes"),
            Text(f"{min(self._browser.cursor + 1, count):,} of {count:,} {rows}", "dim"),
        ]
