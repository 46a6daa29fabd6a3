"""A selection run: weights over the pixels or by name, and the front of accuracy against size."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from rich.text import Text

from pixrex.arrays import Floats
from pixrex.selection.packing import unpack_weights
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.render.grids import shade_lines
from pixrex_app.render.plots import bar, bars, line_plot
from pixrex_app.views.curves import Series


class Point(NamedTuple):
    """The most accurate selection of one size."""

    size: int
    accuracy: float  # on the training rows


def front(session: Session) -> list[Point]:
    if session.run.result and not session.past:
        return [Point(each["size"], each["train_score"]) for each in session.run.result["front"]]
    generation = session.generation
    return [Point(*each) for each in generation.details["front"]] if generation else []


def weights_of(session: Session, point: Point | None) -> Floats | None:
    """Those of a point, which are known once the run has finished; or else the best so far."""
    weights, result = by_feature(session, "weights"), session.run.result
    if weights is not None and point and result and not session.past:
        found = next(each for each in result["front"] if each["size"] == point.size)
        weights = np.zeros(len(weights))
        weights[found["selected_indices"]] = found["selected_weights"]
    return weights


def by_feature(session: Session, name: str) -> Floats | None:
    """The "weights" or the "frequency" of each feature: the result's, or a generation's."""
    run, generation = session.run, session.generation
    if run.result and not session.past and run.result[name] is not None:
        return np.array(run.result[name])
    if generation is None or run.setup is None:
        return None
    return unpack_weights(generation.details[name])[:: run.setup["stride"]]


class FeatureShares(Panel, can_focus=True):
    """A value from 0 to 1 for each feature: on the grid if they are pixels, else as named bars."""

    def __init__(
        self, session: Session, title: str, values: Callable[[], Floats | None], *, id: str
    ) -> None:
        super().__init__(title, id=id)
        self._session, self._values = session, values

    @property
    def shape(self) -> tuple[int, int] | None:
        split, setup = self._session.run.split, self._session.run.setup
        return split.train.schema.shape if split and setup and "patterns" not in setup else None

    def inputs(self) -> Hashable:
        values = self._values()
        return None if values is None else (values.tobytes(), self.appearance)

    def window(self) -> tuple[Lines, int]:
        values, setup, height = self._values(), self._session.run.setup, self.size.height
        if values is None or setup is None:
            return [], 0
        if self.shape:
            lines = shade_lines(values.reshape(self.shape), self.appearance.look(self.shape))
            return lines[self.top : self.top + height], len(lines)
        order = np.argsort(-values, kind="stable") if len(values) > height else range(len(values))
        rows = [(setup["names"][at], values[at]) for at in order[self.top : self.top + height]]
        chart = bars(rows, self.room, ascii=self.appearance.ascii, value_format=".2f", full=1)
        return list(chart.split()), len(values)


class FrontList(ListPanel[Point]):
    """The front, a size to a row."""

    cursor = None

    def __init__(self, session: Session) -> None:
        super().__init__("Sizes", id="sizes")
        self._session = session

    def items(self) -> Sequence[Point]:
        return front(self._session)

    def contents(self) -> Hashable:
        return self._session.moment

    def heading(self, width: int) -> Text:
        return Text("size  accuracy")

    def row(self, item: Point, width: int) -> Text:
        result = self._session.run.result
        is_model = result and item.size == len(result["selected"])
        drawn = bar(item.accuracy, max(1, width - 21), ascii=self.appearance.ascii)
        figures = f"{item.size:4} {item.accuracy:9.2%} "
        return Text.assemble(figures, (drawn, "cyan"), (" model" if is_model else "", "green"))


class FrontPlot(Panel):
    """Accuracy on the training rows against size."""

    def __init__(self, session: Session, sizes: FrontList) -> None:
        super().__init__("Training accuracy by size", id="front")
        self._session, self._sizes = session, sizes

    def inputs(self) -> Hashable:
        return self._session.moment, self._sizes.cursor

    def draw(self) -> Lines:
        points, chosen = front(self._session), self._sizes.item
        line = Series("", [each.size for each in points], [each.accuracy for each in points])
        plot = line_plot(
            [line],
            self.room,
            self.size.height,
            ascii=self.appearance.ascii,
            y_format=".1%",
            x_label="features",
            cursor=chosen.size if chosen else None,
        )
        return list(plot.split())
