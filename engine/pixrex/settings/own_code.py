"""Settings that name a function of the user's own. Nothing here imports it."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, WithJsonSchema

OWN_CODE = ("own_fitness", "own_crossover", "own_mutation")
FORM = "MODULE:NAME, such as ideas:nudge for the function nudge in ideas.py"

Reference = str | Callable[..., Any]  # MODULE:NAME, or in Python the function itself


def written(reference: Reference) -> str:
    """As MODULE:NAME."""
    if isinstance(reference, str):
        return reference
    named = reference if hasattr(reference, "__qualname__") else type(reference)
    return f"{named.__module__}:{named.__qualname__}"


def _check(reference: Reference) -> Reference:
    if isinstance(reference, str) and not re.fullmatch(r"[^.].*:\S+|\..*\.py:\S+", reference):
        raise ValueError(reference)
    return reference


OwnCode = Annotated[
    Reference,
    AfterValidator(_check),
    PlainSerializer(written, when_used="json"),
    WithJsonSchema({"type": "string"}),
]
