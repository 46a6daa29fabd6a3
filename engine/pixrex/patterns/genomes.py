"""Regexes as genomes: the post's fixed row of tokens, or any number of well-formed pieces."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from deap import tools

from pixrex.evolution.lineage import Edit, Edits, Segment, Segments, splice
from pixrex.evolution.randomness import RandomStream
from pixrex.matching.scans import GREY, Pattern
from pixrex.matching.simplifying import simplify
from pixrex.matching.syntax import ANCHORS, Group, Node, Repeat, parse, render_node

TOKENS = ("0", "1", "(", ")?", ")*")
STARTING_TOKENS = TOKENS[:4]
MOST_PIECES = 8
MOST_CHARACTERS = 32
_ATTEMPTS = 20


class RegexGenome(NamedTuple):
    """A regex cut into genes, its scan and its plane."""

    genes: tuple[str, ...]
    scan: str
    plane: str = GREY

    @classmethod
    def from_json(cls, stored: Any) -> "RegexGenome":
        genes, *reading = stored
        return cls(tuple(genes), *reading)

    @property
    def pattern(self) -> Pattern:
        return Pattern("".join(self.genes), self.scan, self.plane)


Children = list[tuple[RegexGenome, Segments]]


class TokenGenomes:
    """A fixed number of tokens, which mostly do not make a valid regex."""

    def __init__(self, length: int, gene_rate: float, planes: Sequence[str] = (GREY,)) -> None:
        self._planes = planes
        self.length = length
        self.gene_rate = gene_rate

    def initialize(self, scans: Sequence[str], random: RandomStream) -> RegexGenome:
        genes = tuple(random.choice(STARTING_TOKENS) for _ in range(self.length))
        return RegexGenome(genes, _draw(scans, random), _draw(self._planes, random))

    def cross(self, mother: RegexGenome, father: RegexGenome, random: RandomStream) -> Children:
        spliced = splice(random.bound(tools.cxTwoPoint), mother.genes, father.genes)
        return [
            (parent._replace(genes=tuple(genes)), segments)
            for parent, (genes, segments) in zip((mother, father), spliced, strict=True)
        ]

    def mutate(
        self, genome: RegexGenome, scans: Sequence[str], random: RandomStream
    ) -> tuple[RegexGenome, Edits]:
        redraw = random.bound(tools.mutUniformInt)
        (drawn,) = redraw([None] * self.length, 0, len(TOKENS) - 1, self.gene_rate)
        genes, edits = list(genome.genes), []
        for place, token in enumerate(drawn):
            if token is not None:
                edits.append(Edit("redrew", (place,), genes[place], TOKENS[token]))
                genes[place] = TOKENS[token]
        return genome._replace(genes=tuple(genes)), tuple(edits)

    def from_pattern(self, pattern: Pattern) -> RegexGenome:
        return RegexGenome((pattern.regex, *[""] * (self.length - 1)), pattern.scan, pattern.plane)


class PieceGenomes:
    """Pieces such as `0`, `1+` and `(01|1)?`, so that every offspring is a valid regex.

    Offspring are kept in simplified form, short, and unable to match the empty string, so that
    every match can be seen on the pixels.
    """

    def __init__(self, longest_run: int, planes: Sequence[str] = (GREY,)) -> None:
        self._planes = planes
        self._longest_run = max(2, longest_run)

    def initialize(self, scans: Sequence[str], random: RandomStream) -> RegexGenome:
        while True:
            genes = _tidy("".join(self._piece(random) for _ in range(random.randint(1, 4))))
            if genes:
                return RegexGenome(genes, _draw(scans, random), _draw(self._planes, random))

    def cross(self, mother: RegexGenome, father: RegexGenome, random: RandomStream) -> Children:
        """A child that would be of no use is a copy of its parent."""
        spliced = splice(random.bound(tools.cxMessyOnePoint), mother.genes, father.genes)
        children: Children = []
        for side, (pieces, segments) in enumerate(spliced):
            parent = (mother, father)[side]
            if genes := _tidy("".join(pieces)):
                children.append((parent._replace(genes=genes), segments))
            else:
                children.append((parent, (Segment(side, 0, len(parent.genes)),)))
        return children

    def mutate(
        self, genome: RegexGenome, scans: Sequence[str], random: RandomStream
    ) -> tuple[RegexGenome, Edits]:
        other_scans = [scan for scan in scans if scan != genome.scan]
        if other_scans and random.random() < 0.2:
            scan = random.choice(other_scans)
            return genome._replace(scan=scan), (Edit("turned", (), genome.scan, scan),)
        other_planes = [plane for plane in self._planes if plane != genome.plane]
        if other_planes and random.random() < 0.1:
            plane = random.choice(other_planes)
            return genome._replace(plane=plane), (Edit("moved", (), genome.plane, plane),)
        editors: list[Callable[[list[str], int, RandomStream], Edit]] = [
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
            edit = random.choice(editors)(pieces, random.randrange(len(pieces)), random)
            genes = _tidy("".join(pieces))
            if genes and genes != genome.genes:
                return genome._replace(genes=genes), (edit,)
        return self.initialize(scans, random), (Edit("started afresh"),)

    def from_pattern(self, pattern: Pattern) -> RegexGenome:
        return RegexGenome(
            tuple(map(render_node, _pieces(pattern.regex))) or ("",), pattern.scan, pattern.plane
        )

    def _insert(self, pieces: list[str], place: int, random: RandomStream) -> Edit:
        piece = self._piece(random)
        place += random.randint(0, 1)
        pieces.insert(place, piece)
        return Edit("inserted", (place,), new=piece)

    def _replace(self, pieces: list[str], place: int, random: RandomStream) -> Edit:
        old, pieces[place] = pieces[place], self._piece(random)
        return Edit("replaced", (place,), old, pieces[place])

    def _requantify(self, pieces: list[str], place: int, random: RandomStream) -> Edit:
        old = pieces[place]
        for node in _pieces(old):
            if node not in ANCHORS:
                body = node.body if isinstance(node, Repeat) else node
                pieces[place] = render_node(body) + self._quantifier(random)
        return Edit("changed", (place,), old, pieces[place])

    def _piece(self, random: RandomStream) -> str:
        kind = random.random()
        if kind < 0.06:
            return random.choice(ANCHORS)
        if kind < 0.12:
            words = ("".join(random.choices("01", k=random.randint(1, 3))) for _ in range(2))
            return f"({random.choice(['', '|']).join(words)}){random.choice(['', '?', '+'])}"
        return random.choice("00011.") + (self._quantifier(random) if random.random() < 0.6 else "")

    def _quantifier(self, random: RandomStream) -> str:
        low, high = sorted(random.sample(range(1, self._longest_run + 1), 2))
        counted = [f"{{{low}}}", f"{{{low},}}", f"{{{low},{high}}}", f"{{1,{high}}}"]
        return random.choice(["", "?", "*", "+", "+", *counted])


def _delete(pieces: list[str], place: int, random: RandomStream) -> Edit:
    return Edit("deleted", (place,), old=pieces.pop(place))


def _invert(pieces: list[str], place: int, random: RandomStream) -> Edit:
    def inverse(node: Node) -> Any:
        if isinstance(node, Repeat):
            return node._replace(body=inverse(node.body))
        if isinstance(node, Group):
            return Group(tuple(tuple(map(inverse, branch)) for branch in node.branches))
        return {"0": "1", "1": "0"}.get(node, node)

    pieces[:] = [render_node(inverse(node)) for node in _pieces("".join(pieces))]
    return Edit("swapped 0 and 1")


def _mirror(pieces: list[str], place: int, random: RandomStream) -> Edit:
    pieces[:] = [{"^": "$", "$": "^"}.get(piece, piece) for piece in reversed(pieces)]
    return Edit("reversed the pieces")


def _draw(choices: Sequence[str], random: RandomStream) -> str:
    # Choosing among one would still move the random stream, and with it the post's results.
    return random.choice(choices) if len(choices) > 1 else choices[0]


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
