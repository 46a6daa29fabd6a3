"""The Select tab's layout and keys."""

from typing import ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid

from pixrex.arrays import Floats
from pixrex.errors import RunError
from pixrex.settings.select import SelectSettings
from pixrex_app.explorer.state.draft import SettingsDraft, source_of
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.base import RunTab
from pixrex_app.explorer.tabs.select.panels import (
    FeatureShares,
    FrontList,
    FrontPlot,
)
from pixrex_app.explorer.widgets.bars import Toolbar
from pixrex_app.explorer.widgets.curves import CurvePlot
from pixrex_app.explorer.widgets.dialogs import Prompt
from pixrex_app.explorer.widgets.form import SettingsForm
from pixrex_app.explorer.widgets.panel import Note, link
from pixrex_app.render.grids import shade_legend

_INTRODUCTION = (
    "Evolution can also choose among the data's own pixels or columns, or weight them, for a "
    "nearest-neighbour classifier; or prune a finished bank."
)


class SelectTab(RunTab):
    """Selection keeps some of the data's pixels or columns for a nearest-neighbour classifier;
    weighting gives each a weight; pruning keeps some of a finished bank's patterns.

    While one runs, you see the best choice so far, how often each feature is chosen, and the
    front: the best accuracy found for each number of features, on the training rows.

    Once it has finished, move through the sizes, and press Enter to save one as a model.
    """

    AUTO_FOCUS = "#sizes, #settings"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "start('select')", "Select", tooltip="Start a selection run"),
        Binding("w", "start('weight')", "Weight", tooltip="Start a weighting run"),
        Binding("p", "prune", "Prune", tooltip="Prune this run's bank of patterns", show=False),
        Binding("S", "save_size", "Save size", tooltip="Save the chosen size as a run of its own"),
    ]

    def compose_body(self) -> ComposeResult:
        session = self.session
        if not session.view.selects_features:
            settings = SelectSettings.checked(source_of(session.run.settings))
            self._draft = SettingsDraft(lambda: settings)
            yield Note("", lambda: [_INTRODUCTION], id="introduction")
            yield Toolbar(self._starters)
            yield SettingsForm(self._draft, ["Features", "Search", "Fitness", "Evolution"])
            return
        self._draft = SettingsDraft(lambda: session.settings_now.changed(size=None))
        self._sizes = FrontList(session)
        with Grid(id="selection"):
            yield FeatureShares(session, "Kept", self._weights, id="mask")
            yield FeatureShares(session, "How often chosen", self._frequency, id="frequency")
            yield CurvePlot(session, "fitness")
            yield FrontPlot(session, self._sizes)
            yield self._sizes

    def lay_out(self) -> None:
        if not self.session.view.selects_features:
            self.query_one(SettingsForm).show_value()
            return
        mask, frequency = self.query(FeatureShares)
        if (weights := self._weights()) is not None:
            mask.set_titles(f"Kept: {np.count_nonzero(weights):,} of {len(weights):,}")
        self.query_one("#fitness").display = self.is_roomy
        if mask.shape:
            look = self.explorer.appearance.look(mask.shape)
            frequency.set_titles("How often chosen", shade_legend(look))
            room = self.app.size.width // (2 + self.is_roomy) - 3, self.app.size.height * 3 // 5 - 4
            _, lines = self.explorer.appearance.fitting(mask.shape, room, 1, 0).size(mask.shape)
            lines = max(lines + 2, 12 if self.is_roomy else 0)
            grid_rows = f"{max(3, min(lines, self.app.size.height - 8))} 1fr"
            self.query_one("#selection").styles.grid_rows = grid_rows

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_idle = action == "save_size" and not self.session.view.selects_features
        return not is_idle and super().check_action(action, parameters)

    def on_opened(self) -> None:
        self.call_later(self.run_action, "save_size")

    def action_start(self, kind: str) -> None:
        settings = self._draft.settings
        if "weights" not in self._draft.edits:
            settings = settings.changed(weights=None if kind == "select" else "continuous")
        self.explorer.start(settings)

    def action_prune(self) -> None:
        run = self.session.run
        if not (self.session.view.takes_regexes and run.result):
            raise RunError("Pruning needs a regex run that has finished.")
        values = self._draft.edits | {"data": str(run.folder.path)}
        self.explorer.start(SelectSettings.checked(values))

    def action_save_size(self) -> None:
        run, point = self.session.run, self._sizes.item
        if run.result is None:
            raise RunError("A size can be saved once the run has finished.")
        if point is None:
            raise RunError("First choose a size with the arrow keys.")

        def save(out: str) -> None:
            from pixrex.runs.process.resizing import resized_folder  # slow to import

            folder = resized_folder(run.folder, point.size, out or None)
            self.explorer.switch_run(lambda: Session.launch(folder))

        suggestion = run.folder.path.with_name(f"{run.folder.name}-size{point.size}")
        self.app.push_screen(
            Prompt(f"Save the model of size {point.size} in", str(suggestion), save)
        )

    def _starters(self) -> list[Text]:
        return [
            link("[n] Start selecting", "screen.start('select')", "bold cyan"),
            link("[w] Start weighting", "screen.start('weight')", "bold cyan"),
            link(
                "[p] Prune the bank", "screen.prune", "bold cyan" if self.session.model else "dim"
            ),
        ]

    def _weights(self) -> Floats | None:
        selection = self.session.view.selection
        return selection.at(self._sizes.item) if selection else None

    def _frequency(self) -> Floats | None:
        selection = self.session.view.selection
        return selection.frequency if selection else None
