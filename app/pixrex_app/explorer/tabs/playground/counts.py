"""How the regex that is being tried scores."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from rich.text import Text

from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel
from pixrex_app.explorer.widgets.wording import fitness_text
from pixrex_app.render.plots import bars

if TYPE_CHECKING:
    from pixrex.patterns.evaluator import PatternScore


class ClassCounts(Panel, can_focus=True):
    """A pattern's fitness, and a bar for each class."""

    def __init__(self, session: Session, has_pattern: Callable[[], bool]) -> None:
        super().__init__("Matches by class", id="counts")
        self._session, self._has_pattern = session, has_pattern
        self.score: PatternScore | None = None

    def inputs(self) -> Hashable:
        return repr(self.score), self._has_pattern(), self._session.moment

    def window(self) -> tuple[Lines, int]:
        session, score = self._session, self.score
        if session.run.split is None or score is None:
            return [Text("measuring…" if self._has_pattern() else "", "dim")], 0
        lines = [Text.assemble("fitness ", (fitness_text(score.fitness), "bold green"))]
        if session.view.takes_regexes and (generation := session.generation):
            lines.append(Text(f"fittest bred {fitness_text(generation.statistics.best)}", "dim"))
        if score.twin:
            lines.append(Text(f"like the bank's {score.twin.regex}", "yellow"))
        lines.append(Text("in the average image:", "dim"))
        rows = list(zip(map(str, session.run.split.classes), score.by_class, strict=False))
        chart = bars(
            rows[self.top :][: max(0, self.size.height - len(lines))],
            self.room,
            ascii=self.appearance.ascii,
            value_format=".1f",
            full=max(score.by_class),
            colour="magenta",
        )
        return [*lines, *chart.split()], len(lines) + len(rows)
