"""The regex language: text to tree, and back."""

import re
from typing import NamedTuple, Union

from pixrex.errors import RegexError

MAX_LENGTH = 2000
MAX_DEPTH = 50
NEITHER = "[^01]"
PIXELS = ("0", "1", ".", NEITHER)
ANCHORS = ("^", "$")

Node = Union[str, "Group", "Repeat"]  # a string is one of PIXELS or ANCHORS
Branch = tuple[Node, ...]


class Group(NamedTuple):
    """Alternatives, tried in order. A whole regex is a group too."""

    branches: tuple[Branch, ...]


class Repeat(NamedTuple):
    """A node under a quantifier."""

    body: Node
    least: int
    most: int | None
    lazy: bool = False
    position: int = 0  # of the quantifier, for errors


_TOKEN = re.compile(r"[01.^$]+|[?*+][?+]?|\(\?:|\(\?|\{\d*,?\d*\}[?+]?|\[[^\]]*\]|.", re.S | re.A)
_PIXEL_SET = re.compile(r"\[(\^?)((?:0-1|0|1)+)\]")
_SHORT_QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_UNSUPPORTED = {
    r"\(\?[=!]": "look-ahead is not supported",
    r"\(\?<[=!]": "look-behind is not supported",
    r"\\[1-9]|\(\?P=": "a back-reference is not supported",
    r"\(\?P?<": "a named group is not supported",
    r"\(\?>": "an atomic group is not supported",
    r"\(\?\(": "a conditional group is not supported",
    r"\(\?#": "a comment is not supported",
    r"\(\?[a-zA-Z-]": "an inline flag is not supported",
    r"\(\?": "the quantifier after ( has nothing to repeat",
    r"\\": "an escape is not supported; pixels are 0, 1 and .",
    r"\[[^\]]*\]": "a character class may hold only 0 and 1",
    r"\[": "the character class is never closed",
    r"\{": "a counted repeat is written {m}, {m,}, {,n} or {m,n}",
}


def parse(regex: str) -> Group:
    """Read a regex, or raise RegexError."""
    if len(regex) > MAX_LENGTH:
        raise RegexError(f"a regex may have at most {MAX_LENGTH:,} characters", regex, MAX_LENGTH)
    enclosing: list[tuple[list[Branch], list[Node], int]] = []
    branches: list[Branch] = []
    nodes: list[Node] = []
    position = 0
    for token in _TOKEN.findall(regex):
        first = token[0]
        if first in "01.^$":
            nodes += token
        elif token == "(" or token == "(?:":
            if len(enclosing) == MAX_DEPTH:
                raise RegexError(f"groups may nest at most {MAX_DEPTH} deep", regex, position)
            enclosing.append((branches, nodes, position))
            branches, nodes = [], []
        elif first == ")":
            if not enclosing:
                raise RegexError("this parenthesis closes no group", regex, position)
            group = Group((*branches, tuple(nodes)))
            branches, nodes, _ = enclosing.pop()
            nodes.append(group)
        elif first in "?*+" or (first == "{" and token[1:2] not in ("", "}")):
            nodes.append(_repeat(nodes.pop() if nodes else None, token, regex, position))
        elif first == "|":
            branches.append(tuple(nodes))
            nodes = []
        else:
            nodes.append(_pixel_set(token, regex, position))
        position += len(token)
    if enclosing:
        raise RegexError("this group is never closed", regex, enclosing[-1][2])
    return Group((*branches, tuple(nodes)))


def render(regex: Group) -> str:
    """The inverse of `parse`."""
    return "|".join("".join(map(render_node, branch)) for branch in regex.branches)


def render_node(node: Node) -> str:
    """One node as it would stand in a regex."""
    if isinstance(node, str):
        return node
    if isinstance(node, Group):
        return f"({render(node)})"
    shorthand = {bounds: sign for sign, bounds in _SHORT_QUANTIFIERS.items()}
    most = "" if node.most is None else node.most
    counted = f"{{{most}}}" if node.least == most else f"{{{node.least},{most}}}"
    quantifier = shorthand.get((node.least, node.most), counted)
    return render_node(node.body) + quantifier + "?" * node.lazy


def _repeat(body: Node | None, token: str, regex: str, position: int) -> Repeat:
    if body is None or body in ANCHORS:
        raise RegexError(f"the quantifier {token} has nothing to repeat", regex, position)
    if isinstance(body, Repeat):
        raise RegexError(f"the quantifier {token} follows another quantifier", regex, position)
    if token[0] == "{":
        bounds, _, suffix = token[1:].partition("}")
        low, comma, high = bounds.partition(",")
        least = int(low or 0)
        most = (int(high) if high else None) if comma else least
        if most is not None and most < least:
            raise RegexError(f"the repeat {token} has its bounds reversed", regex, position)
    else:
        (least, most), suffix = _SHORT_QUANTIFIERS[token[0]], token[1:]
    if suffix == "+":
        raise RegexError(f"the possessive quantifier {token} is not supported", regex, position)
    return Repeat(body, least, most, suffix == "?", position)


def _pixel_set(token: str, regex: str, position: int) -> str:
    """Read a character class. Any other token that comes this far is an error."""
    if found := _PIXEL_SET.fullmatch(token):
        negated, members = found.groups()
        fitting = [pixel for pixel in "01" if (pixel in members) != bool(negated)]
        return "." if len(fitting) == 2 else "".join(fitting) or NEITHER
    for construct, cause in _UNSUPPORTED.items():
        if re.match(construct, regex[position:]):
            raise RegexError(cause, regex, position)
    raise RegexError(f"the character {token!r} is no pixel; use 0, 1 or .", regex, position)
