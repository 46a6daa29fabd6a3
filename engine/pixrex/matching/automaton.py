"""Programs become position automata whose successors stand in backtracking order."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array
from pixrex.compiling import kernel, subroutine
from pixrex.errors import RegexError
from pixrex.matching.program import (
    ACCEPT,
    ANY_PIXEL,
    ENTER,
    FORK,
    JUMP,
    JUMP_SHIFT,
    LAZY_FORK,
    LEAVE,
    LINE_END,
    LINE_START,
    MAX_INSTRUCTIONS,
    assemble,
)
from pixrex.matching.syntax import MAX_DEPTH

MAX_STATES = 1024
MAX_TRANSITIONS = 20_000

# The columns of a row of `Automata.states`.
FITS = 0  # bit 0: background; bit 1: ink
FIRST = 1  # successors[FIRST:STOP] are the states to try next, in order
STOP = 2
ACCEPT_AT = 3  # where among them the match may end instead, or NEVER
ACCEPTS_AT_END = 4  # whether it may end when the line does
NEVER = -1


class Automata(NamedTuple):
    """Several automata in flat arrays.

    Each has a state for every pixel that its regex consumes, and then two start states: for the
    middle of a line, and for its first pixel.
    """

    bounds: Array  # automaton i is states[bounds[i]:bounds[i + 1]]
    states: Array
    successors: Array  # numbered within their own automaton


def compile_regexes(regexes: Sequence[str]) -> Automata:
    """Build an automaton for each regex. Raises RegexError."""
    programs = [assemble(regex) for regex in regexes]
    code = np.fromiter(chain.from_iterable(programs), np.int64)
    bounds, states, successors, built = _link(code, len(programs))
    if built < len(regexes):
        raise RegexError(
            f"the regex is too large: unrolled, it may have at most {MAX_STATES:,} pixels, "
            f"and {MAX_TRANSITIONS:,} ways to go from one to the next",
            regexes[built],
            0,
        )
    return Automata(bounds, states, successors)


@kernel
def _link(code: Array, count: int) -> tuple[Array, Array, Array, int]:
    """Also returns how many automata were built: fewer than `count` if the next is too large."""
    bounds = np.zeros(count + 1, np.int64)
    states = np.empty((len(code) + count, 5), np.int64)
    successors = np.empty(MAX_TRANSITIONS + MAX_STATES, np.int64)
    state_at = np.empty(len(code), np.int64)
    entries = np.empty(len(code) + 2, np.int64)  # the instruction at which each state goes on
    stack = np.empty((min(len(code), 2 * MAX_INSTRUCTIONS) * (MAX_DEPTH + 2), 2), np.int64)
    visited = np.empty(len(code), np.int64)
    used = end = 0
    for automaton in range(count):
        start, size = end, 0
        while code[end] != ACCEPT:
            if 0 <= code[end] <= ANY_PIXEL:
                state_at[end], entries[size] = size, end + 1
                size += 1
            end += 1
        end += 1
        entries[size] = entries[size + 1] = start
        bounds[automaton + 1] = bounds[automaton] + size + 2
        most = used + MAX_TRANSITIONS
        if most + MAX_STATES > len(successors):
            successors = np.concatenate((successors, successors))
        for state in range(size + 2):
            if size > MAX_STATES or used > most:
                return bounds, states, successors, automaton
            row = states[bounds[automaton] + state]
            row[FITS] = code[entries[state] - 1] if state < size else 0
            for at_end in (True, False):
                visited[start:end] = 0
                found, accept_at = _reach(
                    code, entries[state], state > size, at_end, stack, visited, successors[used:]
                )
                if at_end:
                    row[ACCEPTS_AT_END] = accept_at != NEVER
                    continue
                # Past its first accept, only a start goes on: `findall` follows an empty match
                # with a try for a longer one at the same place.
                if state < size and accept_at != NEVER:
                    found = accept_at
                row[FIRST], row[STOP] = used, used + found
                row[ACCEPT_AT] = NEVER if accept_at == NEVER else used + accept_at
                for index in range(used, used + found):
                    successors[index] = state_at[successors[index]]
                used += found
    return bounds, states, successors, count


@subroutine
def _reach(
    code: Array, entry: int, at_start: bool, at_end: bool, stack: Array, visited: Array, out: Array
) -> tuple[int, int]:
    """List the pixel instructions that can come next, in the order that backtracking tries them.

    Returns their number, and how many come before the first accept. The walk carries `fresh`: how
    many of the enclosing iterations have consumed nothing yet. Bit `fresh` of `visited` is set for
    each instruction passed, so the work is bounded by program length times nesting depth.
    """
    found, accept_at, depth = 0, NEVER, 1
    stack[0, 0], stack[0, 1] = entry, 0
    while depth:
        depth -= 1
        at, fresh = stack[depth, 0], stack[depth, 1]
        while not visited[at] >> fresh & 1:
            visited[at] |= 1 << fresh
            operation, target = code[at] & (1 << JUMP_SHIFT) - 1, at + (code[at] >> JUMP_SHIFT)
            if operation <= ANY_PIXEL:
                visited[at] = -1
                out[found] = at
                found += 1
            elif operation == ACCEPT:
                accept_at = found
            elif operation in (FORK, LAZY_FORK):
                at, later = (at + 1, target) if operation == FORK else (target, at + 1)
                stack[depth, 0], stack[depth, 1] = later, fresh
                depth += 1
            elif operation == ENTER:
                at, fresh = at + 1, fresh + 1
            elif operation == LEAVE:
                at, fresh = (target, fresh - 1) if fresh else (at + 1, fresh)
            elif operation == JUMP:
                at = target
            elif (operation == LINE_START and at_start) or (operation == LINE_END and at_end):
                at += 1
    return found, accept_at


assert MAX_DEPTH < 62, "`fresh` must fit in the bits of `visited`"
