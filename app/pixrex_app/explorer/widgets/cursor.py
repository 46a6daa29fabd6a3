"""What panels with a cursor share: the keys that move it over a grid, and their messages."""

from textual.binding import Binding
from textual.message import Message

ARROWS = [  # each calls `action_move(rows, columns)`
    Binding("left,h", "move(0, -1)", show=False),
    Binding("right,l", "move(0, 1)", show=False),
    Binding("up,k", "move(-1, 0)", show=False),
    Binding("down,j", "move(1, 0)", show=False),
]
ENTER = Binding("enter", "open", show=False)


class Highlighted(Message):
    """The user moved a panel's cursor."""


class Opened(Message):
    """The user pressed Enter on the item under a cursor, or clicked it twice."""
