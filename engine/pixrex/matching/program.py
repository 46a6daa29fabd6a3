"""A syntax tree as the program of a backtracking machine, with counted repeats unrolled.

An instruction is one integer: an operation in the low bits, and above them a jump, relative so that
a body can be repeated by repeating its list.
"""

from functools import lru_cache

from pixrex.errors import RegexError
from pixrex.matching.syntax import NEITHER, Branch, Group, Node, Repeat, parse

MAX_INSTRUCTIONS = 10_000
JUMP_SHIFT = 4

# These four consume a pixel. Bit 0 is set if background fits, bit 1 if ink does.
NO_PIXEL, BACKGROUND, INK, ANY_PIXEL = range(4)
LINE_START = 4
LINE_END = 5
JUMP = 6
FORK = 7  # try the next instruction, and failing that, jump
LAZY_FORK = 8  # the other way round
ENTER = 9  # an optional iteration begins
LEAVE = 10  # it ends; if it consumed nothing, jump out of the loop, as `re` does
ACCEPT = 11

_LEAVES = {
    NEITHER: NO_PIXEL,
    "0": BACKGROUND,
    "1": INK,
    ".": ANY_PIXEL,
    "^": LINE_START,
    "$": LINE_END,
}
_TOO_LONG = f"with its repeats unrolled, a regex may have at most {MAX_INSTRUCTIONS:,} steps"


@lru_cache(maxsize=4096)  # a search for rules asks for the same short ones over and over
def assemble(regex: str) -> tuple[int, ...]:
    """The program of a regex. Raises RegexError."""
    return (*_alternatives(parse(regex).branches, regex), ACCEPT)


def _alternatives(branches: tuple[Branch, ...], regex: str) -> list[int]:
    program = _sequence(branches[-1], regex)
    for branch in branches[-2::-1]:
        first = _sequence(branch, regex)
        to_rest, to_end = len(first) + 2, len(program) + 1
        program = [FORK | to_rest << JUMP_SHIFT, *first, JUMP | to_end << JUMP_SHIFT, *program]
        if len(program) > MAX_INSTRUCTIONS:
            raise RegexError(_TOO_LONG, regex, 0)
    return program


def _sequence(nodes: tuple[Node, ...], regex: str) -> list[int]:
    program: list[int] = []
    for node in nodes:
        if isinstance(node, str):
            program.append(_LEAVES[node])
        elif isinstance(node, Group):
            program += _alternatives(node.branches, regex)
        else:
            program += _loop(node, regex, MAX_INSTRUCTIONS - len(program))
    return program


def _loop(repeat: Repeat, regex: str, room: int) -> list[int]:
    node, least, most, lazy, position = repeat
    body = (
        _alternatives(node.branches, regex)
        if isinstance(node, Group)
        else _sequence((node,), regex)
    )
    optional = 1 if most is None else most - least
    span = len(body) + 3  # of one optional iteration
    if least * (len(body) or 1) + optional * span > room:
        raise RegexError(f"this repeat is too large: {_TOO_LONG}", regex, position)
    program = body * least
    fork = LAZY_FORK if lazy else FORK
    again = [JUMP | -span << JUMP_SHIFT] if most is None else []
    for remaining in range(optional, 0, -1):
        to_exit = remaining * span + len(again)
        leave = LEAVE | (to_exit - span + 1) << JUMP_SHIFT
        program += [fork | to_exit << JUMP_SHIFT, ENTER, *body, leave, *again]
    return program
