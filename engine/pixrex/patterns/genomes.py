"""Regexes as genomes: the post's fixed row of tokens, or any number of well-formed pieces."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from deap import tools

from pixrex.evolution.randomness import random
from pixrex.matching.scans import Pattern
from pixrex.matching.simplifying import simplify
from pixrex.matching.syntax import ANCHORS, Group, Node, Repeat, parse, render_node

TOKENS = ("0", "1", "(", ")?", ")*")
STARTING_TOKENS = TOKENS[:4]
MOST_PIECES = 8
MOST_CHARACTERS = 32
_ATTEMPTS = 20


class RegexGenome(NamedTuple):
    """A regex cut into genes, and its scan."""

    genes: tuple[str, ...]
    scan: str

    @property
    def pattern(self) -> Pattern:
        return Pattern("".join(self.genes), self.scan)


class TokenGenomes:
    """A fixed number of tokens, which mostly do not make a valid regex."""

    def __init__(self, length: int, gene_rate: float) -> None:
        self.length = length
        self.gene_rate = gene_rate

    def initialize(self, scans: Sequence[str]) -> RegexGenome:
        genes = tuple(random.choice(STARTING_TOKENS) for _ in range(self.length))
        return RegexGenome(genes, _draw_scan(scans))

    def cross(self, mother: RegexGenome, father: RegexGenome) -> tuple[RegexGenome, RegexGenome]:
        first, second = tools.cxTwoPoint(list(mother.genes), list(father.genes))
        return RegexGenome(tuple(first), mother.scan), RegexGenome(tuple(second), father.scan)

    def mutate(self, genome: RegexGenome, scans: Sequence[str]) -> tuple[RegexGenome, str]:
        (drawn,) = tools.mutUniformInt([None] * self.length, 0, len(TOKENS) - 1, self.gene_rate)
        genes = tuple(
            old if new is None else TOKENS[new]
            for old, new in zip(genome.genes, drawn, strict=True)
        )
        redrawn = self.length - drawn.count(None)
        return RegexGenome(genes, genome.scan), f"redrew {redrawn} of {self.length} tokens"

    def from_pattern(self, pattern: Pattern) -> RegexGenome:
        return RegexGenome((pattern.regex, *[""] * (self.length - 1)), pattern.scan)


class PieceGenomes:
    """Pieces such as `0`, `1+` and `(01|1)?`, so that every offspring is a valid regex.

    Offspring are kept in simplified form, short, and unable to match the empty string, so that
    every match can be seen on the pixels.
    """

    def __init__(self, longest_run: int) -> None:
        self._longest_run = max(2, longest_run)

    def initialize(self, scans: Sequence[str]) -> RegexGenome:
        while True:
            genes = _tidy("".join(self._piece() for _ in range(random.randint(1, 4))))
            if genes:
                return RegexGenome(genes, _draw_scan(scans))

    def cross(self, mother: RegexGenome, father: RegexGenome) -> tuple[RegexGenome, RegexGenome]:
        spliced = tools.cxMessyOnePoint(list(mother.genes), list(father.genes))
        first, second = (
            RegexGenome(_tidy("".join(genes)) or parent.genes, parent.scan)
            for genes, parent in zip(spliced, (mother, father), strict=True)
        )
        return first, second

    def mutate(self, genome: RegexGenome, scans: Sequence[str]) -> tuple[RegexGenome, str]:
        other_scans = [scan for scan in scans if scan != genome.scan]
        if other_scans and random.random() < 0.2:
            scan = random.choice(other_scans)
            return RegexGenome(genome.genes, scan), f"turned from {genome.scan} to {scan}"
        edits: list[Callable[[list[str], int], str]] = [
            self._insert,
            self._replace,
            self._requantify,
            self._requantify,
            _delete,
            _invert,
            _mirror,
        ]
        for _ in range(_ATTEMPTS):
            pieces = list(genome.genes)
            how = random.choice(edits)(pieces, random.randrange(len(pieces)))
            genes = _tidy("".join(pieces))
            if genes and genes != genome.genes:
                return RegexGenome(genes, genome.scan), how
        return self.initialize(scans), "started afresh"

    def from_pattern(self, pattern: Pattern) -> RegexGenome:
        return RegexGenome(tuple(map(render_node, _pieces(pattern.regex))) or ("",), pattern.scan)

    def _insert(self, pieces: list[str], place: int) -> str:
        piece = self._piece()
        pieces.insert(place + random.randint(0, 1), piece)
        return f"inserted {piece}"

    def _replace(self, pieces: list[str], place: int) -> str:
        old, pieces[place] = pieces[place], self._piece()
        return f"replaced {old} with {pieces[place]}"

    def _requantify(self, pieces: list[str], place: int) -> str:
        old = pieces[place]
        for node in _pieces(old):
            if node not in ANCHORS:
                body = node.body if isinstance(node, Repeat) else node
                pieces[place] = render_node(body) + self._quantifier()
        return f"changed {old} to {pieces[place]}"

    def _piece(self) -> str:
        kind = random.random()
        if kind < 0.06:
            return random.choice(ANCHORS)
        if kind < 0.12:
            words = ("".join(random.choices("01", k=random.randint(1, 3))) for _ in range(2))
            return f"({random.choice(['', '|']).join(words)}){random.choice(['', '?', '+'])}"
        return random.choice("00011.") + (self._quantifier() if random.random() < 0.6 else "")

    def _quantifier(self) -> str:
        low, high = sorted(random.sample(range(1, self._longest_run + 1), 2))
        counted = [f"{{{low}}}", f"{{{low},}}", f"{{{low},{high}}}", f"{{1,{high}}}"]
        return random.choice(["", "?", "*", "+", "+", *counted])


def _delete(pieces: list[str], place: int) -> str:
    return f"deleted {pieces.pop(place)}"


def _invert(pieces: list[str], place: int) -> str:
    def inverse(node: Node) -> Any:
        if isinstance(node, Repeat):
            return node._replace(body=inverse(node.body))
        if isinstance(node, Group):
            return Group(tuple(tuple(map(inverse, branch)) for branch in node.branches))
        return {"0": "1", "1": "0"}.get(node, node)

    pieces[:] = [render_node(inverse(node)) for node in _pieces("".join(pieces))]
    return "swapped 0 and 1"


def _mirror(pieces: list[str], place: int) -> str:
    pieces[:] = [{"^": "$", "$": "^"}.get(piece, piece) for piece in reversed(pieces)]
    return "reversed the pieces"


def _draw_scan(scans: Sequence[str]) -> str:
    # Choosing among one would still move the random stream, and with it the post's results.
    return random.choice(scans) if len(scans) > 1 else scans[0]


def _pieces(regex: str) -> tuple[Node, ...]:
    tree = parse(regex)
    return tree.branches[0] if len(tree.branches) == 1 else (tree,)


@lru_cache(maxsize=4096)
def _tidy(regex: str) -> tuple[str, ...] | None:
    """The genes of a regex in simplified form, or None if it is no use as an offspring."""
    if len(regex) > 2 * MOST_CHARACTERS:
        return None
    regex = simplify(regex)
    nodes = _pieces(regex)
    misplaced_anchor = "^" in nodes[1:] or "$" in nodes[:-1]
    too_long = len(nodes) > MOST_PIECES or len(regex) > MOST_CHARACTERS
    if misplaced_anchor or too_long or all(map(_can_be_empty, nodes)):
        return None
    return tuple(map(render_node, nodes))


def _can_be_empty(node: Node) -> bool:
    if isinstance(node, Repeat):
        return node.least == 0 or _can_be_empty(node.body)
    if isinstance(node, Group):
        return any(all(map(_can_be_empty, branch)) for branch in node.branches)
    return node in ANCHORS
