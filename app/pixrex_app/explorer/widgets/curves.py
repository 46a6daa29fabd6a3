"""The plots of a run's history."""

import math
from collections.abc import Hashable
from functools import partial

from rich.text import Text
from textual import events

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.plots import legend, line_plot
from pixrex_app.render.text import fitted
from pixrex_app.views.curves import Curve, history_curve

_LOW_PANEL = 6  # lines; with no more, the curves take the line of the x labels
_WHOLE_SPAN = 256  # generations; a run of no more is plotted to its end from the start


class CurvePlot(Panel):
    """One chart, with mid-run changes flagged. A click looks at that generation."""

    def __init__(self, session: Session, name: str) -> None:
        self._session = session
        self._margin = 0
        super().__init__(history_curve(name, session.view, ()).title, id=name)

    def inputs(self) -> Hashable:
        run, past, trunk = self._session.run, self._session.past, self._session.trunk
        return run.curves.upcoming, past and past.number, trunk and trunk.curves.upcoming

    def draw(self) -> Lines:
        curves, past = self._session.run.curves, self._session.past
        trunk = self._session.trunk.records if self._session.trunk else ()
        marks = [number for number, _ in curves.changes]
        curve = history_curve(str(self.id), self._session.view, curves.records, marks, trunk)
        if self.id == "validation" and curves.validated is None:
            split = self._session.run.split
            if split and not split.validation.any():
                return self.wrapped(Text("This run keeps no rows for validation.", "dim"))
        self.set_titles(self.shortened(curve.title), self._remark(curve))
        has_x_labels = self.size.height > _LOW_PANEL
        plot = line_plot(
            [series._replace(name="") for series in curve.series],
            self.room,
            self.size.height - has_x_labels,
            ascii=self.appearance.ascii,
            y_format=curve.y_format,
            x_label=curve.x_name,
            x_range=(0, self._right_edge()),
            y_range=curve.y_range,
            marks=curve.marks,
            cursor=past.number if past else None,
        ).split()
        self._margin = len(plot[-2].plain) - len(plot[-2].plain.lstrip()) + 1 if plot[1:] else 0
        return [self._readout(curve), *plot][: self.size.height]

    async def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            share = (offset.x - self._margin) / max(1, self.room - self._margin - 1)
            await self.run_action(f"screen.scrub_to({max(0, round(share * self._right_edge()))})")

    def _remark(self, curve: Curve) -> Text:
        """The latest mid-run change; until there is one, a word on the curve, if that fits."""
        changes, view = self._session.run.curves.changes, self._session.view
        if trunk := self._session.trunk:
            return Text(f"forked with {trunk.fork.difference}", "yellow")
        if changes and self.id != "diversity":
            number, change = changes[-1]
            return Text(f"▲ {number}: {change}", "yellow")
        has_control = view.has_card and len(curve.series) > 1
        remark = {
            "fitness": view.fitness_words[1],
            "validation": "blind: as many random rules" * has_control,
        }.get(str(self.id), "")
        return Text(remark * self.fits_frame(remark), "dim")

    def _readout(self, curve: Curve) -> Text:
        """The legend, with the values as of the generation in view."""
        number = self._session.past.number if self._session.past else math.inf
        named = [
            series._replace(name=f"{series.name} {value:{curve.y_format}}")
            for series in curve.series
            if (value := series.at(number)) is not None
        ]
        key = partial(legend, named, ascii=self.appearance.ascii)
        return fitted(key() if key().cell_len <= self.room else key(length=1), self.room)

    def _right_edge(self) -> int:
        """The planned end, unless that is so far off that the curve could not be seen."""
        records = self._session.run.curves.records
        if not records:
            return 1
        now, planned = records[-1].generation, records[-1].planned
        edge = planned if planned <= _WHOLE_SPAN else min(planned, max(32, 2 ** now.bit_length()))
        return max(1, now, edge)
