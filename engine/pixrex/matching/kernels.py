"""The bit-sliced matcher. Every operation serves a block of 1,024 images.

A backward pass over a line finds where a match can still finish. A forward pass then takes, for
each image, the first such way on. That is the way that backtracking would end up taking, so no
choice is ever undone and time is linear in pixels. Whether there is any match at all takes only
the backward pass.
"""

import numpy as np

from pixrex.arrays import Array
from pixrex.compiling import kernel, subroutine
from pixrex.matching.automaton import ACCEPT_AT, ACCEPTS_AT_END, FIRST, FITS, NEVER, STOP, Automata
from pixrex.matching.lanes import BLOCK, WORDS, add_bytes, load, repeated, store
from pixrex.matching.routes import Route

# marks[kind * gaps + gap]: one bit an image, set where at this gap between pixels...
STARTS = 0  # a match of at least one pixel starts
EMPTY = 1  # there is an empty match
FREE = 2  # no match is under way

ALL = -1
LOW_BIT_OF_NIBBLES = 0x1111_1111_1111_1111
LOW_NIBBLES = 0x0F0F_0F0F_0F0F_0F0F
LOW_BIT_OF_BYTES = 0x0101_0101_0101_0101


@kernel
def count_regions(automata: Automata, ink: Array, route: Route, counts: Array) -> None:
    """Add matches to counts[automaton, region, image]."""
    gaps = len(route.pixels)
    marks = np.empty((2 * gaps, WORDS), np.uint64)
    cell = np.empty(BLOCK, np.float32)
    band = np.empty((len(route.across), BLOCK), np.float32)
    for automaton in range(len(counts)):
        states = automata.states[automata.bounds[automaton] : automata.bounds[automaton + 1]]
        kinds = 2 if _can_match_empty(states) else 1
        for block in range(len(ink)):
            mark_matches(states, automata.successors, ink[block], route, marks, kinds)
            _pool(marks, kinds, route, cell, band, counts[automaton], block)


@kernel
def mark_matches(
    states: Array, successors: Array, ink: Array, route: Route, marks: Array, kinds: int
) -> None:
    """Fill the first `kinds` kinds of marks, for one automaton on one block."""
    size = len(states) - 2
    # viable[place in the line, state]: set where a match can consume this pixel in this state,
    # and then finish. active[state]: set where the match under way is in this state.
    viable = np.empty((route.longest * size, WORDS), np.uint64)
    active = np.zeros((2 * size, WORDS), np.uint64)
    for line in range(len(route.lines) - 1):
        first, end = route.lines[line], route.lines[line + 1] - 1
        _look_back(states, successors, ink, route.pixels, first, end, viable)
        _walk_forward(states, successors, viable, active, first, end, marks, kinds, route.pixels)


@kernel
def search_boxes(automata: Automata, ink: Array, width: int, boxes: Array, found: Array) -> None:
    """Add 1 to found[box, image] where an automaton matches in any line of a box.

    A row of `boxes` holds the automaton, the plane of the box's top left pixel, the box's height
    and width, and the step down and across from one pixel of a line to the next.
    """
    for box in range(len(boxes)):
        automaton, corner, rows, columns, down, across = boxes[box]
        states = automata.states[automata.bounds[automaton] : automata.bounds[automaton + 1]]
        pixels, lines = _trace_lines(corner, width, rows, columns, down, across)
        size = len(states) - 2
        viable = np.empty((max(rows, columns) * size, WORDS), np.uint64)
        for block in range(len(ink)):
            planes = ink[block]
            matched = repeated(ALL if _can_match_empty(states) else 0)
            for line in range(len(lines) - 1):
                first, end = lines[line], lines[line + 1]
                _look_back(states, automata.successors, planes, pixels, first, end, viable)
                for place in range(end - first):
                    start = size + (place == 0)
                    for index in range(states[start, FIRST], states[start, STOP]):
                        successor = automata.successors[np.uint64(index)]
                        matched |= load(viable, place * size + successor)
            for bit in range(8):
                add_bytes(found[box], 8 * block + bit, matched >> bit & LOW_BIT_OF_BYTES)


@subroutine
def _trace_lines(
    corner: int, width: int, rows: int, columns: int, down: int, across: int
) -> tuple[Array, Array]:
    """A box's pixels, line after line, and the bounds of the lines among them."""
    pixels, lines = np.empty(rows * columns, np.int64), np.empty(rows + columns + 1, np.int64)
    lines[0] = traced = count = 0
    for first_row in range(rows):
        for first_column in range(columns):
            if first_row >= down and 0 <= first_column - across < columns:
                continue  # a line that began earlier passes through here
            row, column = first_row, first_column
            while row < rows and 0 <= column < columns:
                pixels[traced] = corner + row * width + column
                row, column, traced = row + down, column + across, traced + 1
            count += 1
            lines[count] = traced
    return pixels, lines[: count + 1]


@subroutine
def _look_back(
    states: Array, successors: Array, ink: Array, pixels: Array, first: int, end: int, viable: Array
) -> None:
    size = len(states) - 2
    for gap in range(end - 1, first - 1, -1):
        here = (gap - first) * size
        inked = load(ink, pixels[np.uint64(gap)])
        for state in range(size):
            if gap == end - 1:
                finishes = repeated(-states[state, ACCEPTS_AT_END])
            elif states[state, ACCEPT_AT] != NEVER:
                finishes = repeated(ALL)
            else:
                finishes = repeated(0)
                for index in range(states[state, FIRST], states[state, STOP]):
                    finishes |= load(viable, here + size + successors[np.uint64(index)])
            fits = states[state, FITS]
            if fits == 1:
                finishes &= inked ^ ALL
            elif fits == 2:
                finishes &= inked
            elif fits == 0:
                finishes = repeated(0)
            store(viable, here + state, finishes)


@subroutine
def _walk_forward(
    states: Array,
    successors: Array,
    viable: Array,
    active: Array,
    first: int,
    end: int,
    marks: Array,
    kinds: int,
    pixels: Array,
) -> None:
    size, gaps = len(states) - 2, len(pixels)
    before, after = 0, size  # the two halves of `active`, which swap at each pixel
    idle = repeated(ALL)
    for gap in range(first, end):
        here = (gap - first) * size
        start = size + (gap == first)
        for turn in range(size + 1):
            # Matches under way go first, so that one that ends here frees its image to start anew.
            state = turn if turn < size else start
            if turn < size:
                undecided = load(active, before + state)
                store(active, before + state, repeated(0))
            else:
                undecided = idle
            for index in range(states[state, FIRST], states[state, STOP]):
                successor = successors[np.uint64(index)]
                taken = undecided & load(viable, here + successor)
                store(active, after + successor, load(active, after + successor) | taken)
                undecided ^= taken
            if turn < size:
                idle |= undecided
        store(marks, STARTS * gaps + gap, idle ^ undecided)
        if kinds > EMPTY:
            empty = idle if states[start, ACCEPT_AT] != NEVER else repeated(0)
            for index in range(states[start, FIRST], states[start, ACCEPT_AT]):
                empty &= load(viable, here + successors[np.uint64(index)]) ^ ALL
            store(marks, EMPTY * gaps + gap, empty)
        if kinds > FREE:
            store(marks, FREE * gaps + gap, idle)
        idle = undecided
        before, after = after, before
    for state in range(size):
        store(active, before + state, repeated(0))
    store(marks, STARTS * gaps + end, repeated(0))
    if kinds > EMPTY:
        store(marks, EMPTY * gaps + end, repeated(-states[size, ACCEPTS_AT_END]))
    if kinds > FREE:
        store(marks, FREE * gaps + end, repeated(ALL))


@subroutine
def _can_match_empty(states: Array) -> bool:
    return bool(states[-1, ACCEPT_AT] != NEVER or states[-2, ACCEPTS_AT_END])


@subroutine
def _pool(
    marks: Array, kinds: int, route: Route, cell: Array, band: Array, counts: Array, block: int
) -> None:
    """Count marks by cell, then weigh cells into regions: first across, then down."""
    across, down, width = route.across, route.down, BLOCK // route.abreast
    images = min(width, counts.shape[1] - block * width)
    for cell_row in range(down.shape[1]):
        band[:] = 0
        for cell_column in range(across.shape[1]):
            index = cell_row * across.shape[1] + cell_column
            cell[:] = 0
            for kind in range(kinds):
                first, stop = route.cells[index], route.cells[index + 1]
                _tally(marks, kind * len(route.pixels), route.cell_gaps, first, stop, cell)
            for share in range(1, route.abreast):
                _add_scaled(cell, cell[share * width :], np.float32(1), images)
            for column in range(len(across)):
                _add_scaled(band[column], cell, across[column, cell_column], images)
        for row in range(len(down)):
            for column in range(len(across)):
                region = counts[row * len(across) + column, block * width :]
                _add_scaled(region, band[column], down[row, cell_row], images)


@subroutine
def _tally(marks: Array, offset: int, gaps: Array, first: int, stop: int, totals: Array) -> None:
    """Add up planes: 15 at a time in 4-bit counters, 255 at a time in bytes, the rest in floats."""
    for by_byte in range(first, stop, 255):
        for bit in range(4):
            low = high = repeated(0)
            for by_nibble in range(by_byte, min(by_byte + 255, stop), 15):
                nibbles = repeated(0)
                for index in range(by_nibble, min(by_nibble + 15, stop)):
                    plane = load(marks, offset + gaps[np.uint64(index)])
                    nibbles += plane >> bit & LOW_BIT_OF_NIBBLES
                low += nibbles & LOW_NIBBLES
                high += nibbles >> 4 & LOW_NIBBLES
            add_bytes(totals, bit, low)
            add_bytes(totals, bit + 4, high)


@subroutine
def _add_scaled(totals: Array, values: Array, weight: np.float32, images: int) -> None:
    if weight:
        for image in range(images):
            totals[image] += weight * values[image]
