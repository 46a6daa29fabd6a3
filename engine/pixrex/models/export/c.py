"""What the template for C is filled with: the card packed into bits, and the types it needs."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, Self

from pixrex.arrays import Integers, Json
from pixrex.models.card.printed import PrintedCard
from pixrex.models.export.pixels import ExpectedPixels
from pixrex.rules.preparation import FULL_INK, ONE, Preparation
from pixrex.rules.rule import STEPS, Rule
from pixrex.rules.runs import ANY, BACKGROUND, INK, Run, read_runs

_POINT_BITS, _POINT_OFFSET = 4, 8
_PIXELS = (BACKGROUND, INK, ANY)
_WIDEST_RANGE = 2**16  # of whole pixel values that the C scales itself

Field = tuple[int, int]  # a value, and its width in bits


class Packing(NamedTuple):
    """The width in bits of each field of a rule: no more than this card needs."""

    thresholds: list[int]
    row: int
    column: int
    threshold: int
    runs: int
    length: int
    most_runs: int

    @classmethod
    def of(cls, rules: Iterable[Rule], shape: tuple[int, int]) -> Self:
        thresholds = sorted({rule.threshold for rule in rules}) or [0]
        regexes = [read_runs(rule.regex).runs for rule in rules]
        most_runs = max([1, *map(len, regexes)])
        longest = max(
            (max(run.least, _lengths(run)) for runs in regexes for run in runs), default=0
        )
        largest = shape[0] - 1, shape[1] - 1, len(thresholds) - 1, most_runs, longest
        row, column, threshold, runs, length = (each.bit_length() for each in largest)
        return cls(thresholds, row, column, threshold, runs, length, most_runs)

    def fields(self, rule: Rule) -> Iterator[Field]:
        """In the order that `read_rule` takes them."""
        regex = read_runs(rule.regex)
        yield from zip(rule.box, (self.row, self.row, self.column, self.column), strict=True)
        yield list(STEPS).index(rule.scan), 2
        yield self.thresholds.index(rule.threshold), self.threshold
        yield from ((regex.from_start, 1), (regex.to_end, 1), (len(regex.runs), self.runs))
        for run in regex.runs:
            yield _PIXELS.index(run.pixel), 2
            yield from ((run.least, self.length), (_lengths(run), self.length))


def c_fields(card: PrintedCard, pixels: ExpectedPixels) -> Json:
    """Labels appear only as string literals, so none can become code or end a comment."""
    preparation = card.features.preparation
    if preparation.contrast_radius and preparation.usual_width:
        raise NotImplementedError("No search both evens out contrast and deskews.")
    packing = Packing.of(card.rules, preparation.shape)
    packed = [
        _bytes([*packing.fields(rule), *_points(points)])
        for rule, points in zip(card.rules, card.scorecard.points, strict=True)
    ]
    return _input(preparation, pixels) | {
        "packing": packing,
        "labels": [_literal(str(label)) for label in card.labels],
        "start": _bytes(_points(card.scorecard.start)),
        "rules": zip(card.sentences, card.rules, packed, strict=True),
        "whole": "int32_t" if _largest_figure(preparation) < 2**31 else "int64_t",
    }


def _input(preparation: Preparation, pixels: ExpectedPixels) -> Json:
    """The type of a pixel, and the fraction that scales it to a byte, if it is a whole number."""
    low, high, gain = pixels.normalizer.low, pixels.normalizer.high, preparation.gain
    is_small = max(high - low, abs(low), abs(high)) <= _WIDEST_RANGE
    values, zero, scale = pixels.values, 0, Fraction(1)
    if pixels.normalizer.whole and is_small and preparation.zero == int(preparation.zero):
        zero, scale = int(preparation.zero), Fraction(gain).limit_denominator(2 * _WIDEST_RANGE)
    else:
        low, high = 0, FULL_INK
        values = (
            f"bytes. The training images held {values}. Give (value - {preparation.zero!r}) times "
            f"{gain!r} for each, rounded with halves up, and kept within 0 to 255"
        )
    return {
        "expects": f"An image is {pixels.size}, row after row: {values}. {pixels.framing}",
        "pixel": "uint8_t" if low >= 0 and high <= FULL_INK else "int32_t",
        "zero": zero,
        "scale": scale,
        "reach": int((FULL_INK + 1) / abs(scale)) + 1,
    }


def _largest_figure(preparation: Preparation) -> int:
    """A bound on the whole numbers that preparing an image works with."""
    height, width = preparation.shape
    largest = [0]
    if preparation.contrast_radius:
        largest.append(height * width * FULL_INK**2)
    if preparation.usual_width:
        reach = max(height, width) // 2 + 1
        moment = FULL_INK * height * width * (reach**2 // 3 + reach)
        largest += [moment, ONE * FULL_INK * height * width, 3 * ONE**2 * reach**2]
    return max(largest)


def _lengths(run: Run) -> int:
    """How many lengths a run may have, or 0 if there is no limit."""
    return 0 if run.most is None else run.most - run.least + 1


def _points(points: Integers) -> list[Field]:
    return [(each + _POINT_OFFSET, _POINT_BITS) for each in points.tolist()]


def _bytes(fields: Iterable[Field]) -> str:
    """Fields from their lowest bit up, filled out to a whole byte, as the items of an array."""
    packed = used = 0
    for value, bits in fields:
        packed, used = packed | value << used, used + bits
    return " ".join(f"0x{byte:02x}," for byte in packed.to_bytes((used + 7) // 8, "little"))


def _literal(text: str) -> str:
    """UTF-8 in quotes. Octal escapes end by themselves, and leave no trigraph."""
    content = text.encode(errors="surrogateescape")
    is_plain = range(ord(" "), ord("~") + 1).__contains__
    parts = (chr(b) if is_plain(b) and b not in b'"\\?' else f"\\{b:03o}" for b in content)
    return f'"{"".join(parts)}"'
