"""One birth, step by step, with the line of ancestors that led to it."""

from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen

from pixrex.errors import RunError
from pixrex.evolution.generation import Member
from pixrex.runs.store.pedigree import Life
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.tabs.base import ROOMY
from pixrex_app.explorer.tabs.evolve.family import FamilyImages
from pixrex_app.explorer.widgets.bars import KeyBar
from pixrex_app.explorer.widgets.list_panel import ListPanel
from pixrex_app.explorer.widgets.panel import Lines, Panel, spaced
from pixrex_app.explorer.widgets.wording import fitness_text
from pixrex_app.render.births import STYLES, crossing_lines, labelled, mutating_lines, pieces_text
from pixrex_app.render.text import fitted
from pixrex_app.views.ancestry import Genealogy, Rival
from pixrex_app.views.lineage import PARENTS, crossing, made_by, mutating, origin_words

_PAGES = ("steps", "family", "ancestry")
_MOST_RIVALS = 8  # that are listed


class BirthSheet(ModalScreen[None]):
    """A large window shows the steps, the images and the ancestry at once; a small one in turn."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Ancestor", priority=True),
        Binding("down,j", "move(1)", "Descendant", priority=True),
        Binding("right,v", "turn(1)", "Next page"),
        Binding("left", "turn(-1)", show=False),
        Binding("i", "other_images", "Other images"),
        Binding("escape,q,w", "dismiss", "Close"),
    ]

    def __init__(self, session: Session, member: Member | None) -> None:
        """Of a member of the generation in view, or else of the rule or pattern on show."""
        super().__init__(classes="sheet")
        genealogy = Genealogy(session.run.folder.history, session.view)
        line = genealogy.ancestry(_life_in_view(session, genealogy, member))
        births = [life for life in line[:-1] if life.member.origin != "elite"] + line[-1:]
        self._ancestry = _Ancestry(session, births[::-1])
        self._steps = _Steps(session, genealogy, self._ancestry)
        self._family = FamilyImages(session, lambda: self._ancestry.life.member)
        self._page = 0

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._steps
            yield self._ancestry
        yield self._family
        yield KeyBar()

    def on_resize(self) -> None:
        self._show()

    def on_highlighted(self) -> None:
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_useful = {"turn": not self._is_roomy, "other_images": self._family.has_images}
        return is_useful.get(action, True)

    def action_other_images(self) -> None:
        self._family.turns += self._family.display
        self._page = _PAGES.index("family")
        self._show()

    def action_move(self, steps: int) -> None:
        self._family.turns = 0
        self._ancestry.action_move(steps)

    def action_turn(self, steps: int) -> None:
        pages = [page for page in _PAGES if page != "family" or self._family.has_images]
        self._page = _PAGES.index(pages[(pages.index(_PAGES[self._page]) + steps) % len(pages)])
        self._show()

    @property
    def _is_roomy(self) -> bool:
        return self.app.size.width >= ROOMY[0] and self.app.size.height >= ROOMY[1]

    def _show(self) -> None:
        self.set_class(self._is_roomy, "roomy")
        for panel in self._steps, self._ancestry, self._family:
            panel.display = self._is_roomy or panel.id == _PAGES[self._page]
            panel.redraw()
        self._family.display &= self._family.has_images
        self.query_one(Horizontal).display = self._steps.display or self._ancestry.display


def _life_in_view(session: Session, genealogy: Genealogy, member: Member | None) -> Life:
    if (generation := session.generation) is None:
        raise RunError("Nothing has been born yet.")
    if member or session.pattern is None:
        return Life.of(generation, member or session.members[0])
    if life := genealogy.find(session.pattern, generation):
        return life
    raise RunError(f"This run has no record of the birth of {session.pattern}.")


class _Ancestry(ListPanel[Life], can_focus=False):
    """The line of first parents, oldest first, each with what changed."""

    def __init__(self, session: Session, line: Sequence[Life]) -> None:
        super().__init__("Ancestry", id="ancestry")
        self._session, self._line = session, line
        self.cursor = len(line) - 1
        first = line[0].member
        is_whole = not first.parents or line[0].generation == 0
        self.set_titles("Ancestry", "through mothers" if is_whole else "earlier ones are not kept")

    @property
    def life(self) -> Life:
        return self.item or self._line[-1]

    def items(self) -> Sequence[Life]:
        return self._line

    def contents(self) -> Hashable:
        return None

    def on_resize(self) -> None:
        self.reveal(self.cursor or 0, 2)
        self.redraw()

    def heading(self, width: int) -> Text:
        return Text(" gen origin  fitness genome")

    def row(self, item: Life, width: int) -> Text:
        member, view = item.member, self._session.view
        genome: Text | str = view.genome(member.genome).written
        if mutation := mutating(member, view):
            genome = pieces_text(mutation.after)
        elif (cross := crossing(member, view)) and not cross.tidied:
            genome = pieces_text(cross.child)
        figures = f"{item.generation:4} {made_by(member):7} {fitness_text(member.fitness):>7} "
        return fitted(Text.assemble(figures, genome), width)


class _Steps(Panel, can_focus=True):
    """Selection, crossover and mutation."""

    def __init__(self, session: Session, genealogy: Genealogy, ancestry: _Ancestry) -> None:
        super().__init__("A birth", id="steps")
        self._session, self._genealogy, self._ancestry = session, genealogy, ancestry

    def inputs(self) -> Hashable:
        return self._ancestry.cursor

    def draw(self) -> Lines:
        life, view = self._ancestry.life, self._session.view
        member, genome = life.member, view.genome(life.member.genome).written
        self.set_titles(f"A birth in generation {life.generation}")
        result = Text.assemble((genome, "bold"), f"  fitness {fitness_text(member.fitness)}")
        if not member.parents or member.origin == "elite":
            return self.wrapped(origin_words(member), "", result)
        cross, mutation = crossing(member, view), mutating(member, view)
        is_cut = "cut at │, and joined" if member.segments else "mixed gene by gene"
        steps = [
            self._selection(life),
            [_heading("2 Crossover", f"the parents are {is_cut}"), *crossing_lines(cross)]
            if cross
            else [_heading("2 Crossover", "none this time")],
            [_heading("3 Mutation", mutation.words), *mutating_lines(mutation)]
            if mutation
            else [_heading("3 Mutation", "none this time")],
            [labelled("born", result), *self._verdict(life)],
        ]
        gap = [Text()] * (sum(map(len, steps)) + len(steps) - 1 <= self.size.height)
        lines = [line for step in steps for line in (*gap, *step)][len(gap) :]
        return self.wrapped(*lines)

    def _selection(self, life: Life) -> list[Text]:
        if not (tournaments := self._genealogy.tournaments(life)):
            return [_heading("1 Selection", "this run did not record it")]
        size, width = len(tournaments[0]), (self.room - 2) // len(tournaments)
        how = f"of {size} drawn at random, the fittest becomes a parent"
        if self._session.run.settings.at(life.generation).parents == "roulette":
            how = "by roulette, where a higher fitness has a wider slot"
        has_handicaps = any(rival.handicap for each in tournaments for rival in each)
        columns = [
            [
                _rival(rival, PARENTS[side] if not rank else "", has_handicaps)
                for rank, rival in enumerate(each[:_MOST_RIVALS])
            ]
            for side, each in enumerate(tournaments)
        ]
        notes = [f"and {size - _MOST_RIVALS} more who lost"] * (size > _MOST_RIVALS)
        notes += ["The second figure is taken off for being like a fitter one."] * has_handicaps
        return [
            _heading("1 Selection", how),
            *(spaced(fitted(cell, width) for cell in row) for row in zip_longest(*columns)),
            *(Text(note, "dim") for note in notes),
        ]

    def _verdict(self, life: Life) -> list[Text]:
        fitnesses = [each[0].fitness for each in life.tournaments]
        known, own = [each for each in fitnesses if each is not None], life.member.fitness
        if own is None or not known:
            return []
        parents = "both parents" if len(known) > 1 else "its parent"
        words = f"fitter than {parents}" if own > max(known) else f"no fitter than {parents}"
        return [
            labelled(
                "", Text("between its parents" if min(known) < own <= max(known) else words, "dim")
            )
        ]


def _heading(step: str, words: str) -> Text:
    return Text.assemble((step, "bold yellow"), f": {words}")


def _rival(rival: Rival, parent: str, has_handicaps: bool) -> Text:
    """The winner becomes the parent that is named."""
    handicap = f" -{fitness_text(rival.handicap)}" if rival.handicap else ""
    figures = f"{fitness_text(rival.fitness):>7}{handicap:{8 * has_handicaps}} "
    genome = f"{rival.genome.text} {rival.genome.scan}" if rival.genome else "(no longer kept)"
    style = next((STYLES[each] for each in PARENTS if each == parent), "dim")
    return Text.assemble(
        "▸" if parent else " ", (figures, "bold" if parent else "dim"), (genome, style)
    )
