"""The plots of a run's history."""

from collections.abc import Hashable
from typing import NamedTuple

from rich.text import Text
from textual import events

from pixrex.runs.store.history import Record
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.plots import legend, line_plot
from pixrex_app.views.curves import Series

_FITNESS = {
    "residual": "Fitness: what a pattern adds",
    "entropy": "Fitness: minus the entropy",
}


class Chart(NamedTuple):
    """Some fields of the history, by their names in the legend."""

    title: str
    fields: dict[str, str]
    y_format: str
    y_range: tuple[float, float] | None = None


def charts(session: Session) -> dict[str, Chart]:
    found, raw = ("bank", "raw pixels") if session.is_regex_run else ("kept", "all")
    fitness = _FITNESS.get(getattr(session.run.settings, "fitness", ""), "Fitness")
    validation = {found: "validation", raw: "validation_baseline"}
    return {
        "fitness": Chart(fitness, {"best": "best", "median": "median"}, ".3f"),
        "validation": Chart("Validation accuracy", validation, ".1%"),
        "diversity": Chart("Diversity", {"distinct genomes": "diversity"}, ".0%", (0, 1)),
    }


def series_of(records: list[Record], name: str, field: str, colour: str = "") -> Series:
    generations = [record.generation for record in records]
    return Series(name, generations, [getattr(record, field) for record in records], colour)


class CurvePlot(Panel):
    """One chart, with mid-run changes flagged. A click looks at that generation."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._chart = session, charts(session)[name]
        self._margin = 0
        super().__init__(self._chart.title, id=name)

    def inputs(self) -> Hashable:
        past = self._session.past
        return self._session.run.curves.upcoming, past.number if past else None

    def draw(self) -> Lines:
        curves, past = self._session.run.curves, self._session.past
        series = [series_of(curves.records, "", field) for field in self._chart.fields.values()]
        if self.id == "validation" and curves.validated is None:
            split = self._session.run.split
            if split and not split.validation.any():
                return self.wrapped(Text("This run keeps no rows for validation.", "dim"))
        if self.id == "fitness":
            self.set_titles(self._chart.title, self._remark())
        plot = line_plot(
            series,
            self.room,
            self.size.height - 1,
            ascii=self.appearance.ascii,
            y_format=self._chart.y_format,
            x_label="generation",
            x_range=(0, self._right_edge()),
            y_range=self._chart.y_range,
            marks=[number for number, _ in curves.changes],
            cursor=past.number if past else None,
        ).split()
        self._margin = len(plot[-2].plain) - len(plot[-2].plain.lstrip()) + 1 if plot[1:] else 0
        return [self._readout(), *plot]

    async def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            share = (offset.x - self._margin) / max(1, self.room - self._margin - 1)
            await self.run_action(f"screen.scrub_to({max(0, round(share * self._right_edge()))})")

    def _remark(self) -> Text:
        """The latest mid-run change; until there is one, why the curve goes down."""
        run = self._session.run
        if run.curves.changes:
            number, change = run.curves.changes[-1]
            return Text(f"▲ {number}: {change}", "yellow")
        falls = getattr(run.settings, "bank", "") == "diverse"
        return Text("falls as the bank fills up" * falls, "dim")

    def _readout(self) -> Text:
        """The legend, with the values as of the generation in view."""
        curves, past = self._session.run.curves, self._session.past
        first = next(iter(self._chart.fields.values()))
        for record in reversed(curves.records):
            if getattr(record, first) is not None and not (
                past and record.generation > past.number
            ):
                series = [
                    Series(f"{name} {getattr(record, field):{self._chart.y_format}}", [], [])
                    for name, field in self._chart.fields.items()
                    if getattr(record, field) is not None
                ]
                return legend(series, ascii=self.appearance.ascii)
        return Text()

    def _right_edge(self) -> int:
        """The planned end, unless that is so far off that the curve could not be seen."""
        records = self._session.run.curves.records
        if not records:
            return 1
        last = records[-1]
        return max(
            1, last.generation, min(last.planned, max(32, 2 ** last.generation.bit_length()))
        )
