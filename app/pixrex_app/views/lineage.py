"""How an individual came about: in words, and as pieces of its genome and its parents'."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from pixrex.evolution.generation import Member
from pixrex.evolution.lineage import Edit
from pixrex.wording import counted
from pixrex_app.views.kinds import AnyRunView
from pixrex_app.views.kinds.base import GenomeView

Role = Literal["mother", "father", "plain", "unused", "cut", "removed", "added"]

PARENTS: tuple[Role, Role] = ("mother", "father")
_ORIGINS = {
    "random": "Drawn at random.",
    "copy": "Chosen as a parent, and passed on unchanged.",
    "elite": "Among the best so far, so kept as it was.",
    "migrant": "Came over from the neighbouring island.",
    "injected": "Put in by you.",
}
_TOKEN = re.compile(r"[a-z]+|(?<=[{,:>-])\d+|.")  # a word, a number, or one character of a regex


class Piece(NamedTuple):
    """Some of a genome's text, and the part that it played."""

    text: str
    role: Role


Pieces = list[Piece]
CUT = Piece("", "cut")


class Crossing(NamedTuple):
    """Two parents with their cut points, and the child."""

    mother: Pieces
    father: Pieces
    child: Pieces
    tidied: str  # what became of the child, if it was then simplified or repaired


class Mutating(NamedTuple):
    """A genome with what was taken out marked, and then with what was put in."""

    before: Pieces
    after: Pieces
    words: str


def made_by(member: Member) -> str:
    """In one word."""
    if member.origin == "crossover":
        return "both" if member.edits else "crossed"
    return "mutated" if member.origin == "mutation" else member.origin


def origin_words(member: Member) -> str:
    """A sentence on a member that was neither crossed nor mutated; else nothing."""
    is_bred = member.origin in ("crossover", "mutation")
    return "" if is_bred else _ORIGINS.get(member.origin, member.origin.capitalize())


def crossing(member: Member, view: AnyRunView) -> Crossing | None:
    if member.origin != "crossover":
        return None
    mother, father = parents = list(map(view.genome, member.parents))
    child = view.genome(member.crossed or member.genome)
    if not member.segments:
        whole = ([Piece(each.written, role)] for each, role in zip(parents, PARENTS, strict=True))
        return Crossing(next(whole), next(whole), _traced(child, mother, father), "")
    joined = [
        piece
        for side, start, stop in member.segments
        for piece in (CUT, Piece("".join(parents[side].genes[start:stop]), PARENTS[side]))
    ][1:]
    joined.append(Piece(_reading(mother), "mother"))
    is_tidied = "".join(piece.text for piece in joined) != child.written
    first, second = (_cut(parents[side], member, side) for side in (0, 1))
    return Crossing(first, second, joined, child.written if is_tidied else "")


def mutating(member: Member, view: AnyRunView) -> Mutating | None:
    if not (member.origin == "mutation" or member.edits):
        return None
    # Format 1 did not keep what a crossover made before it was mutated.
    unmutated = member.crossed or (member.genome if member.origin == "crossover" else None)
    stages = unmutated or member.parents[0], member.genome
    before, after = (_TOKEN.findall(view.genome(each).written) for each in stages)
    is_old, is_new = _differences(before, after)
    return Mutating(
        _joined(before, ["removed" if each else "plain" for each in is_old]),
        _joined(after, ["added" if each else "plain" for each in is_new]),
        ", ".join(map(_edited, member.edits)) or "changed nothing",
    )


def _reading(genome: GenomeView) -> str:
    """What is written after the genes: a pattern's scan, which a child has from its mother."""
    return genome.written.removeprefix("".join(genome.genes))


def _cut(parent: GenomeView, member: Member, side: int) -> Pieces:
    taken = {(start, stop) for whose, start, stop in member.segments if whose == side}
    edges = sorted({0, len(parent.genes)}.union(*taken))
    pieces = []
    for start, stop in pairwise(edges):
        role = PARENTS[side] if (start, stop) in taken else "unused"
        pieces += [CUT, Piece("".join(parent.genes[start:stop]), role)]
    return [*pieces[1:], Piece(_reading(parent), "unused" if side else "mother")]


def _traced(child: GenomeView, mother: GenomeView, father: GenomeView) -> Pieces:
    """Of a crossover that does not say where it cut: what the child shares with one parent only."""
    tokens, *parents = (_TOKEN.findall(each.written) for each in (child, mother, father))
    unlike_mother, unlike_father = (_differences(each, tokens)[1] for each in parents)
    roles: list[Role] = ["plain", "mother", "father", "added"]
    pairs = zip(unlike_mother, unlike_father, strict=True)
    return _joined(tokens, [roles[2 * not_hers + not_his] for not_hers, not_his in pairs])


def _differences(old: Sequence[str], new: Sequence[str]) -> tuple[list[bool], list[bool]]:
    """For each token of either, whether the other lacks it."""
    if len(old) == len(new):
        differs = list(map(str.__ne__, old, new))
        return differs, differs
    is_old, is_new = [True] * len(old), [True] * len(new)
    for at_old, at_new, size in SequenceMatcher(None, old, new, False).get_matching_blocks():
        is_old[at_old : at_old + size] = is_new[at_new : at_new + size] = [False] * size
    return is_old, is_new


def _joined(tokens: Sequence[str], roles: Sequence[Role]) -> Pieces:
    runs = groupby(zip(tokens, roles, strict=True), lambda pair: pair[1])
    return [Piece("".join(token for token, _ in run), role) for role, run in runs]


def _edited(edit: Edit) -> str:
    if edit.old and edit.new:
        link = "with" if edit.action == "replaced" else "to"
        return f"{edit.action} {edit.old} {link} {edit.new}"
    touched = edit.old or edit.new or (counted(len(edit.places), "gene") if edit.places else "")
    return f"{edit.action} {touched}".rstrip()
