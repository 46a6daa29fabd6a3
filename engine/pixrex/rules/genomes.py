"""Rules as genomes: drawing them at random, crossing them, and mutating them."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from pixrex.evolution.lineage import Edit, Edits, Segment, Segments
from pixrex.evolution.randomness import RandomStream
from pixrex.rules.rule import Box, Rule
from pixrex.rules.runs import ANY, BACKGROUND, INK, Run, Runs, read_runs

MOST_RUNS = 4
# The places of a rule's genes are those of its fields.
REGEX, BOX = 0, 2

_CHANGES = ("changed", "turned", "moved the box", "changed the threshold")
_ZONES = 4  # along each side of the image, for niches
_LONGEST_RUN = 48  # that is drawn, however long the lines: the matcher has a state for each pixel
_ANOTHER_EDIT = 0.4
_ATTEMPTS = 50

# A search meets the same few thousand regexes over and over.
_tidied = lru_cache(maxsize=2**15)(Runs.tidied)
_written = lru_cache(maxsize=2**15)(Runs.__str__)


class RuleGenomes:
    """The rules that can be put to images of one shape. Each has room in its box for a match."""

    def __init__(
        self, shape: tuple[int, int], scans: Sequence[str], thresholds: Sequence[int]
    ) -> None:
        self._shape, self._scans, self._thresholds = shape, scans, thresholds
        self._longest_run = min(max(3, max(shape) // 2), _LONGEST_RUN)
        self._longest_step = max(2, self._longest_run // 3)

    def initialize(self, random: RandomStream) -> Rule:
        height, width = self._shape
        while True:
            box = Box(*_span(height, random), *_span(width, random))
            scan, runs = random.choice(self._scans), self._runs(random)
            if runs.shortest <= box.longest_line(scan):
                return Rule(_written(_tidied(runs)), scan, box, random.choice(self._thresholds))

    def cross(self, mother: Rule, father: Rule) -> list[tuple[Rule, Segments]]:
        """Each child looks for one parent's shape in the other's box, if there is room."""
        children: list[tuple[Rule, Segments]] = []
        for first, (shape, place) in enumerate([(mother, father), (father, mother)]):
            child = Rule(shape.regex, shape.scan, place.box, place.threshold)
            cut = (Segment(first, REGEX, BOX), Segment(1 - first, BOX, len(child)))
            whole = (Segment(first, REGEX, len(child)),)
            children.append((child, cut) if self.has_room(child) else (shape, whole))
        return children

    def mutate(self, rule: Rule, random: RandomStream) -> Rule:
        """One edit, or sometimes a few. Half of them are to the box."""
        own_runs = read_runs(rule.regex)
        for _ in range(_ATTEMPTS):
            runs, scan, edges, threshold = own_runs, rule.scan, list(rule.box), rule.threshold
            while True:
                kind = random.random()
                if kind < 0.36:
                    edges[_between(0, 3, random)] += self._step(random)
                elif kind < 0.48:
                    first, step = 2 * _between(0, 1, random), self._step(random)
                    edges[first : first + 2] = edges[first] + step, edges[first + 1] + step
                elif kind < 0.58:
                    level = self._thresholds.index(threshold) + self._step(random)
                    threshold = self._thresholds[min(max(level, 0), len(self._thresholds) - 1)]
                elif kind < 0.62:
                    scan = random.choice(self._scans)
                else:
                    runs = _tidied(self._edited(runs, random))
                if random.random() > _ANOTHER_EDIT:
                    break
            box = Box(*edges)
            if box.lies_in(self._shape) and runs.shortest <= box.longest_line(scan):
                regex = rule.regex if runs is own_runs else _written(runs)
                if (mutant := Rule(regex, scan, box, threshold)) != rule:
                    return mutant
        return self.initialize(random)

    def niche(self, rule: Rule) -> Hashable:
        """The scan, and the zone that the box's centre lies in."""
        (top, bottom, left, right), (height, width) = rule.box, self._shape
        zone = (top + bottom) * _ZONES // (2 * height), (left + right) * _ZONES // (2 * width)
        return rule.scan, zone

    def has_room(self, rule: Rule) -> bool:
        box, shortest = rule.box, read_runs(rule.regex).shortest
        return box.lies_in(self._shape) and 0 < shortest <= box.longest_line(rule.scan)

    def _edited(self, regex: Runs, random: RandomStream) -> Runs:
        from_start, runs, to_end = regex.from_start, list(regex.runs), regex.to_end
        place, kind = _between(0, len(runs) - 1, random), random.random()
        pixel, least, most = runs[place]
        if kind < 0.32:
            least = max(1, least + self._step(random))
            runs[place] = Run(pixel, least, most and max(most, least))
        elif kind < 0.41:
            most = most + self._step(random) if most else least + _between(0, 4, random)
            runs[place] = Run(pixel, least, max(most, least, 1))
        elif kind < 0.50:
            runs[place] = self._run(pixel if random.random() < 0.8 else ANY, random)
        elif kind < 0.57:
            runs.insert(0, self._run(_opposite(runs[0].pixel), random))
        elif kind < 0.64:
            runs.append(self._run(_opposite(runs[-1].pixel), random))
        elif kind < 0.69:
            runs.insert(place, self._run(random.choice((BACKGROUND, INK, ANY)), random))
        elif kind < 0.78 and len(runs) > 1:
            del runs[place]
        elif kind < 0.85:
            from_start, runs[0] = not from_start, runs[0]._replace(most=None)
        elif kind < 0.92:
            to_end, runs[-1] = not to_end, runs[-1]._replace(most=None)
        else:
            return self._runs(random)
        return Runs(from_start, tuple(runs[:MOST_RUNS]), to_end)

    def _runs(self, random: RandomStream) -> Runs:
        """One to four runs, of ink and background by turns."""
        first, count = _between(0, 1, random), _between(1, _between(2, 4, random), random)
        runs = [self._run((BACKGROUND, INK)[(first + turn) % 2], random) for turn in range(count)]
        return Runs(random.random() < 0.2, tuple(runs), random.random() < 0.2)

    def _run(self, pixel: str, random: RandomStream) -> Run:
        longest = 1 if random.random() < 0.4 else _between(2, self._longest_run, random)
        least, kind = _between(1, longest, random), random.random()
        if kind < 0.6:
            return Run(pixel, least, None)
        spare = 0 if kind < 0.75 else _between(1, self._longest_run // 2, random)
        return Run(pixel, least, least + spare)

    def _step(self, random: RandomStream) -> int:
        size = 1 if random.random() < 0.65 else _between(2, self._longest_step, random)
        return size if random.random() < 0.5 else -size


def edits_between(parent: Rule, mutant: Rule) -> Edits:
    """The genes that differ."""
    return tuple(
        Edit(_CHANGES[gene], (gene,), str(old), str(new))
        for gene, (old, new) in enumerate(zip(parent, mutant, strict=True))
        if old != new
    )


def _between(least: int, most: int, random: RandomStream) -> int:
    """As `randint`, in a fifth of the time."""
    return least + int(random.random() * (most - least + 1))


def _span(side: int, random: RandomStream) -> tuple[int, int]:
    """Two edges of a box. Short spans are likelier than long ones."""
    length = _between(1, _between(min(2, side), side, random), random)
    first = _between(0, side - length, random)
    return first, first + length - 1


def _opposite(pixel: str) -> str:
    return INK if pixel == BACKGROUND else BACKGROUND
