"""A shorter way to write a regex, with exactly the same matches."""

from collections.abc import Iterable
from itertools import chain

from pixrex.matching.syntax import (
    ANCHORS,
    PIXELS,
    Branch,
    Group,
    Node,
    Repeat,
    parse,
    render,
)

LONGEST_SPELT_OUT = 4  # 0000 reads better than 0{4}, but 0{5} better than 00000


def simplify(regex: str) -> str:
    """Drop what has no effect and join what belongs together: `()?0(0+)` becomes `0{2,}`."""
    nodes = _group(parse(regex))
    alone = nodes[0] if len(nodes) == 1 else None
    return render(alone if isinstance(alone, Group) else Group((nodes,)))


def _sequence(nodes: Iterable[Node]) -> Branch:
    joined: list[Node] = []
    for node in chain.from_iterable(map(_node, nodes)):
        run = _join(joined[-1], node) if joined else None
        if run:
            joined[-1] = run
        else:
            joined.append(node)
    return tuple(chain.from_iterable(map(_spell_out, joined)))


def _node(node: Node) -> Branch:
    if isinstance(node, str):
        return (node,)
    return _group(node) if isinstance(node, Group) else _repeat(node)


def _group(group: Group) -> Branch:
    branches = tuple(dict.fromkeys(map(_sequence, group.branches)))
    if len(branches) == 1:
        return branches[0]
    if set(branches) <= {("0",), ("1",), (".",)}:
        return (".",)
    return (Group(branches),)


def _repeat(repeat: Repeat) -> Branch:
    body, least, most = _node(repeat.body), repeat.least, repeat.most
    lazy = repeat.lazy and least != most
    if not body or most == 0:
        return ()
    if least == most == 1:
        return body
    inner = body[0] if len(body) == 1 and body[0] not in ANCHORS else Group((body,))
    if not isinstance(inner, Repeat):
        return (Repeat(inner, least, most, lazy),)
    if inner.body in PIXELS and not (lazy or inner.lazy) and inner.least <= 1:
        product = None if most is None or inner.most is None else most * inner.most
        return (Repeat(inner.body, least * inner.least, product),)
    return (Repeat(Group((body,)), least, most, lazy),)


def _join(left: Node, right: Node) -> Repeat | None:
    """Two runs of the same pixel as one, unless one is greedy and the other lazy."""
    first, second = (n if isinstance(n, Repeat) else Repeat(n, 1, 1) for n in (left, right))
    manners = {run.lazy for run in (first, second) if run.least != run.most}
    if first.body != second.body or first.body not in PIXELS or len(manners) > 1:
        return None
    most = None if first.most is None or second.most is None else first.most + second.most
    return Repeat(first.body, first.least + second.least, most, True in manners)


def _spell_out(node: Node) -> Branch:
    fixed_run = isinstance(node, Repeat) and node.body in PIXELS and node.least == node.most
    if isinstance(node, Repeat) and fixed_run and node.least <= LONGEST_SPELT_OUT:
        return (node.body,) * node.least
    return (node,)
