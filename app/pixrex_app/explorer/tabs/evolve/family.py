"""A child beside its parents, on the same images."""

from collections.abc import Callable, Hashable
from itertools import chain

import numpy as np
from rich.segment import Segment
from rich.text import Text

from pixrex.evolution.generation import Member
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.render.grids import GAP, Line, Look, grid_lines, legend, rule_legend
from pixrex_app.render.text import fitted
from pixrex_app.views.ancestry import compare
from pixrex_app.views.matches import Sought
from pixrex_app.views.paraphrase import paraphrase

_FAMILY_GAP = 3  # columns between one image's drawings and the next one's
_CAPTION_LINES = 2
_WANTED_DRAWINGS = 6


class FamilyImages(Panel):
    """Each image is drawn once for each parent, and once for the child."""

    def __init__(self, session: Session, member: Callable[[], Member]) -> None:
        super().__init__("On the same images", id="family")
        self._session, self._member = session, member
        self.turns = 0  # to other images

    @property
    def has_images(self) -> bool:
        return self._session.view.genome(self._member().genome).pattern is not None

    def inputs(self) -> Hashable:
        return id(self._member()), self._session.overlay, self.appearance, self.turns

    def draw(self) -> Lines:
        overlay, family, is_card = (
            self._session.overlay,
            self._family(),
            self._session.view.has_card,
        )
        if overlay is None or not family:
            words = "Its regex is not valid." if overlay else "The images are not ready yet."
            return [Text(words, "dim")]
        look, across, down = self._fit(overlay.shape, len(family))
        rows, differing = compare(overlay, list(family.values()), is_card)
        verb, first = "answers" if is_card else "counts", next(iter(family))
        title = f"The child {verb} otherwise than its {first} on {differing} of {len(rows)} images"
        key = rule_legend(look) if is_card else legend(look, brief=True)
        self.set_titles(title if len(family) > 1 else "On some images", key)
        shown = np.roll(rows, -self.turns * across * down)[: across * down].tolist()
        return [
            line
            for first_place in range(0, len(shown), across)
            for line in self._row(shown[first_place : first_place + across], family, look)
        ]

    def _family(self) -> dict[str, Sought]:
        """Those that can be matched, by name, with the child last. Nothing if it cannot."""
        member, view = self._member(), self._session.view
        names = ("mother", "father") if len(member.parents) > 1 else ("parent",)
        genomes = dict(zip(names, member.parents, strict=False)) | {"child": member.genome}
        patterns = {name: view.genome(genome).pattern for name, genome in genomes.items()}
        usable = {name: each for name, each in patterns.items() if each and paraphrase(each.regex)}
        return usable if "child" in usable else {}

    def _fit(self, shape: tuple[int, int], members: int) -> tuple[Look, int, int]:
        """The largest look that shows a few images, and how many go across and down."""

        def capacity(look: Look) -> tuple[int, int]:
            width, height = look.size(shape)
            family_width = members * (max(width, len("mother")) + GAP) - GAP + _FAMILY_GAP
            down = self.size.height // (height + _CAPTION_LINES)
            return (self.room + _FAMILY_GAP) // family_width, down

        def merit(look: Look) -> tuple[bool, bool, int]:
            across, down = capacity(look)
            return (
                across * down > 0,
                look.stride == 1,
                min(across * down * members, _WANTED_DRAWINGS),
            )

        look = max(self.appearance.looks(shape), key=merit)
        across, down = capacity(look)
        return look, max(1, across), max(1, down)

    def _row(self, rows: list[int], family: dict[str, Sought], look: Look) -> Lines:
        overlay, is_card = self._session.overlay, self._session.view.has_card
        assert overlay
        train, drawn_width = overlay.split.train, look.size(overlay.shape)[0]
        width = max(drawn_width, len("mother"))
        names, answers = [], []
        columns: list[list[Line]] = []
        for row in rows:
            for name, pattern in family.items():
                values = train.values[[row]]
                (codes,), (count,) = overlay.marked(values, pattern, None)
                answer = ("yes" if count else "no") if is_card else f"×{count}"
                caption = Text.assemble(
                    fitted(str(train.labels[row]), min(len(str(train.labels[row])), width - 5)),
                    (f": {answer}", "bold yellow" if count else "dim"),
                )
                room = width + (_FAMILY_GAP if name == "child" else GAP)
                names.append(fitted(Text(name, "bold" if name == "child" else "dim"), room))
                answers.append(fitted(caption, room))
                lines = grid_lines(codes, look, overlay.greys(values, pattern)[0])
                columns.append([[*line, Segment(" " * (room - drawn_width))] for line in lines])
        drawings = [list(chain(*parts)) for parts in zip(*columns, strict=True)]
        return [spaced(names, 0), *drawings, spaced(answers, 0)]
