"""The strip of images on the Evolve tab."""

from functools import lru_cache

from rich.text import Text

from pixrex.matching.scans import Pattern
from pixrex_app.explorer.lesson import lesson
from pixrex_app.explorer.session import Session
from pixrex_app.explorer.widgets.gallery import Gallery
from pixrex_app.explorer.widgets.panel import Lines
from pixrex_app.explorer.wording import paraphrase, pattern_title
from pixrex_app.grids import Look, legend

_LESSON_SHAPE = (8, 8)


class MatchStrip(Gallery):
    """The pattern on show, read aloud and marked on images of every class."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Matches", id="matches")

    def wanted_size(self) -> tuple[int, int]:
        """The columns and lines that one image takes, with the frame."""
        split = self.session.run.split
        shape = (split and split.train.reading.shape) or _LESSON_SHAPE
        width, height = self.appearance.look(shape).size(shape)
        return width + 3, height + 3

    def while_waiting(self) -> Lines:
        if not self.session.is_regex_run or self.room < 70:
            return super().while_waiting()
        return [Text(), *lesson(self.appearance.look(_LESSON_SHAPE)), *super().while_waiting()]

    def redraw(self) -> None:
        pattern = self.session.pattern
        if self.session.imagery is None:
            self.set_titles("What is a regex feature?" if self.session.is_regex_run else "Images")
        elif pattern is None:
            self.set_titles("Images")
        else:
            lead = "" if self.session.chosen or self.room < 70 else "Fittest: "
            title = Text.assemble(lead, read_aloud(self.session, pattern))
            self.set_titles(title, fitting_legend(self.look, self.room))
        super().redraw()


def read_aloud(session: Session, pattern: Pattern | None, *, words: bool = True) -> Text:
    """A title for images on which a pattern is marked."""
    title = pattern_title(pattern) if pattern else Text("Images")
    if session.imagery and session.imagery.feature_map.straighten:
        title.append(" (set upright)", "not bold")
    if pattern and words:
        title.append(f": {paraphrase(pattern.regex)}", "not bold")
    return title


@lru_cache(maxsize=16)
def fitting_legend(look: Look, width: int) -> Text:
    """As much of the legend as fits in a frame."""
    legends = (legend(look), legend(look, empties=False))
    return next((each for each in legends if each.cell_len + 4 <= width), Text())
