"""Match counts for many patterns on many images."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from pixrex.arrays import Array, Floats, Integers
from pixrex.errors import DataError, RegexError, SettingsError
from pixrex.matching.automaton import Automata, compile_regexes
from pixrex.matching.kernels import count_regions
from pixrex.matching.planes import Planes, pack
from pixrex.matching.regions import Regions
from pixrex.matching.routes import Route, plan_route
from pixrex.matching.scans import Pattern
from pixrex.parallel import blocks, count_jobs, thread_map

MAX_PIXELS = 2**20  # of an image; the kernel's float32 counts are exact to well beyond that
MAX_LINE_STATES = 2**23  # pixels in a line times states in a regex: 1 GB of working memory
_REGEXES_AT_ONCE = 64


def count_matches(
    regexes: str | Pattern | Sequence[str | Pattern],
    images: ArrayLike,
    *,
    scan: str = "flat",
    n_jobs: int | None = None,
) -> Integers:
    """Count each regex's matches in each binary image, as `len(re.findall(...))` would.

    `images` holds 0 and 1, shaped (n, height, width) or (n, length). An image is read as one
    string, row after row, unless `scan` is "rows", "columns", "diagonals" or "antidiagonals"; then
    each line is a string of its own. A regex may name its own scan, as in "10+1@columns". Returns
    an (n, len(regexes)) array.
    """
    stack = _binary_stack(images)
    written = [regexes] if isinstance(regexes, str | Pattern) else regexes
    patterns = [_read_pattern(regex, scan) for regex in written]
    planes, whole = pack(stack, [0], n_jobs), Regions(stack.shape[1:])
    counts = np.empty((len(patterns), len(stack)), np.int32)

    def count_some(some: slice) -> None:
        counts[some] = count_by_region(patterns[some], planes, whole)[:, 0]

    share = math.ceil(len(patterns) / count_jobs(n_jobs))
    thread_map(count_some, blocks(len(patterns), min(share or 1, _REGEXES_AT_ONCE)), n_jobs)
    return counts.T


def count_by_region(patterns: Sequence[Pattern], planes: Planes, regions: Regions) -> Floats:
    """[pattern, region, image]: matches, averaged over the binarizations. Uses one thread.

    Neighbouring patterns with the same scan share a call to the kernel.
    """
    counts = np.zeros((len(patterns), regions.count, planes.count), np.float32)
    done = 0
    for scan, alike in groupby(patterns, key=lambda pattern: pattern.scan):
        regexes = [pattern.regex for pattern in alike]
        route = plan_route(scan, regions, planes.turns, planes.abreast)
        count_regions(compile_for(regexes, route), planes.ink, route, counts[done:][: len(regexes)])
        done += len(regexes)
    return counts


def compile_for(regexes: Sequence[str], route: Route) -> Automata:
    """Compile regexes, and refuse any that would need too much memory on this route."""
    automata = compile_regexes(regexes)
    sizes = np.diff(automata.bounds) - 2
    if sizes.max() * route.longest > MAX_LINE_STATES:
        raise RegexError(
            f"the regex is too large: on lines of {route.longest:,} pixels it may have at most "
            f"{MAX_LINE_STATES // route.longest:,} pixels unrolled",
            regexes[int(sizes.argmax())],
            0,
        )
    return automata


def _read_pattern(regex: object, scan: str) -> Pattern:
    if isinstance(regex, Pattern):
        return regex
    if not isinstance(regex, str):
        raise SettingsError(f"A regex must be a string, such as '10+1', and {regex!r} is not.")
    return Pattern.read(regex, scan) if "@" in regex else Pattern(regex, scan)


def _binary_stack(images: ArrayLike) -> Array:
    stack = np.asarray(images)
    if stack.ndim not in (2, 3) or not 0 < math.prod(stack.shape[1:]) <= MAX_PIXELS:
        raise DataError(
            f"images has the shape {stack.shape}. It must be (n, height, width) or (n, length), "
            f"with 1 to {MAX_PIXELS:,} pixels an image."
        )
    if not _is_binary(stack):
        raise DataError("images must hold only 0 and 1. Binarize them first, as in images > 8.")
    stack = stack.view(np.uint8) if stack.dtype == np.bool_ else stack
    return stack[:, None, :] if stack.ndim == 2 else stack


def _is_binary(values: Array) -> bool:
    if values.dtype.kind in "iu":
        return bool(values.min(initial=0) >= 0 and values.max(initial=0) <= 1)
    if values.dtype.kind == "f":
        return bool(((values == 0) | (values == 1)).all())
    return values.dtype.kind == "b"
