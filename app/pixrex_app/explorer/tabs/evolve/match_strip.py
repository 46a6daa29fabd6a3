"""The strip of images on the Evolve tab."""

from collections.abc import Hashable

from rich.text import Text

from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.gallery import Gallery
from pixrex_app.explorer.widgets.introduction import introduction
from pixrex_app.explorer.widgets.panel import Lines

_INTRODUCTION_SHAPE = (8, 8)


class MatchStrip(Gallery):
    """The pattern on show, read aloud and marked on images of every class."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, id="matches")

    def wanted_size(self, appearance: Appearance) -> tuple[int, int]:
        """The columns and lines that one image takes, with the frame."""
        split = self.session.run.split
        shape = (split and split.train.schema.shape) or _INTRODUCTION_SHAPE
        width, height = appearance.look(shape).size(shape)
        return width + 3, height + 3

    def while_waiting(self) -> Lines:
        if not self.session.view.takes_regexes or self.room < 70:
            return super().while_waiting()
        return [
            Text(),
            *introduction(self.appearance.look(_INTRODUCTION_SHAPE)),
            *super().while_waiting(),
        ]

    def inputs(self) -> Hashable:
        return super().inputs(), self.session.chosen

    def titles(self) -> tuple[Text | str, Text | str]:
        session, (title, legend) = self.session, super().titles()
        if session.overlay is None and session.view.takes_regexes:
            return "What is a regex feature?", ""
        is_fittest = session.pattern and not session.chosen and self.room >= 70
        return Text.assemble("Fittest: " if is_fittest else "", title), legend
