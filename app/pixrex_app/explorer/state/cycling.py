"""Going round a list of choices."""

from collections.abc import Sequence
from typing import TypeVar

Choice = TypeVar("Choice")


def cycled(choices: Sequence[Choice], present: object, steps: int) -> Choice:
    """The choice some steps on from the present one; the first, if that is not among them."""
    place = choices.index(present) + steps if present in choices else 0
    return choices[place % len(choices)]
