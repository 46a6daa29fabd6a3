"""Changes made in the course of a run. The settings and their schedule replay the run."""

from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

INJECT = "inject"  # put a pattern into the population
ADOPT = "adopt"  # put a pattern into the bank
FINISH = "finish"  # end the search; the value gives the reason


class Change(NamedTuple):
    """A live setting's new value, or an action, that takes effect as a generation begins."""

    generation: int
    name: str
    value: str  # as typed after a flag; empty for "not set"

    def __str__(self) -> str:
        return f"{self.generation}:{self.name}={self.value}"


def _read_change(written: Any) -> Any:
    if not isinstance(written, str):
        return written
    generation, _, assignment = written.partition(":")
    name, _, value = assignment.partition("=")
    return Change(int(generation), name.strip().replace("-", "_"), value.strip())


WrittenChange = Annotated[
    Change, BeforeValidator(_read_change), PlainSerializer(str), WithJsonSchema({"type": "string"})
]
