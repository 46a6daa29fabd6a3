"""A private random stream for each search, which its operators take as an argument."""

import random
from collections.abc import Callable
from types import FunctionType
from typing import Any

Operator = Callable[..., Any]


class RandomStream(random.Random):
    """Random numbers that nothing outside one search can disturb."""

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._bound: dict[Operator, Operator] = {}

    def bound(self, operator: Operator) -> Operator:
        """A private copy of one of DEAP's operators, which draws from this stream.

        DEAP's own draw from the `random` module, which any other thread may draw from too.
        """
        if operator not in self._bound:
            names = operator.__globals__ | {"random": self}
            for name in operator.__code__.co_names:
                if isinstance(called := names.get(name), FunctionType):  # such as selRandom
                    names[name] = self.bound(called)
            self._bound[operator] = FunctionType(
                operator.__code__, names, argdefs=operator.__defaults__
            )
        return self._bound[operator]

    def state(self) -> list[Any]:
        return list(self.getstate())

    def restore(self, state: list[Any]) -> None:
        version, words, gaussian = state
        self.setstate((version, tuple(words), gaussian))
