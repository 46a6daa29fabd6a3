"""A selection run: weights over the pixels or by name, and the front of accuracy against size."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from rich.text import Text

from pixrex.arrays import Floats
from pixrex.training.findings import FrontPoint
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.grids import Look, centred, shade_lines
from pixrex_app.render.plots import bar, bars, line_plot
from pixrex_app.views.curves import front_curve


def front(session: Session) -> list[FrontPoint]:
    return selection.front if (selection := session.view.selection) else []


class FeatureShares(Panel, can_focus=True):
    """A value from 0 to 1 for each feature: on the grid if they are pixels, else as named bars."""

    def __init__(
        self, session: Session, title: str, values: Callable[[], Floats | None], *, id: str
    ) -> None:
        super().__init__(title, id=id)
        self._session, self._values = session, values

    @property
    def shape(self) -> tuple[int, int] | None:
        split, selection = self._session.run.split, self._session.view.selection
        return split.train.schema.shape if split and selection and selection.are_columns else None

    @property
    def look(self) -> Look:
        return self.appearance.fitting(self.shape or (1, 1), (self.room, self.size.height), 1, 0)

    def inputs(self) -> Hashable:
        values = self._values()
        return None if values is None else (values.tobytes(), self.appearance)

    def window(self) -> tuple[Lines, int]:
        values, selection, height = self._values(), self._session.view.selection, self.size.height
        if values is None or selection is None:
            return [], 0
        if self.shape:
            lines = centred(shade_lines(values.reshape(self.shape), self.look), self.room)
            return lines[self.top : self.top + height], len(lines)
        order = np.argsort(-values, kind="stable") if len(values) > height else range(len(values))
        rows = [(selection.names[at], values[at]) for at in order[self.top : self.top + height]]
        chart = bars(rows, self.room, ascii=self.appearance.ascii, value_format=".2f", full=1)
        return list(chart.split()), len(values)


class FrontList(ListPanel[FrontPoint]):
    """The front, a size to a row."""

    cursor = None

    def __init__(self, session: Session) -> None:
        super().__init__("Sizes", id="sizes")
        self._session = session

    def items(self) -> Sequence[FrontPoint]:
        return front(self._session)

    def contents(self) -> Hashable:
        return self._session.moment

    def heading(self, width: int) -> Text:
        return Text("size  accuracy")

    def row(self, item: FrontPoint, width: int) -> Text:
        result = self._session.run.result
        is_model = result and item.size == len(result.findings.kept)
        drawn = bar(item.train_score, max(1, width - 21), ascii=self.appearance.ascii)
        figures = f"{item.size:4} {item.train_score:9.2%} "
        return Text.assemble(figures, (drawn, "cyan"), (" model" if is_model else "", "green"))


class FrontPlot(Panel):
    """Accuracy on the training rows against size."""

    def __init__(self, session: Session, sizes: FrontList) -> None:
        super().__init__("Training accuracy by size", id="front")
        self._session, self._sizes = session, sizes

    def inputs(self) -> Hashable:
        return self._session.moment, self._sizes.cursor

    def draw(self) -> Lines:
        curve, chosen = front_curve(front(self._session)), self._sizes.item
        plot = line_plot(
            [training._replace(name="") for training in curve.series[:1]],
            self.room,
            self.size.height,
            ascii=self.appearance.ascii,
            y_format=curve.y_format,
            x_label=curve.x_name,
            cursor=chosen.size if chosen else None,
        )
        return list(plot.split())
