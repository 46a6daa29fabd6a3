"""What `predict` and `read` say and do about doubtful answers."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixrex.errors import DataError
from pixrex.wording import counted
from pixrex_app.cli.output import say

if TYPE_CHECKING:
    from pixrex.arrays import Bools
    from pixrex.data.schema import InputSchema

_LOOKED_AT = 8  # doubtful images
_LINE_LENGTH = 1.6  # in frames of the model: ink that is wider than this is no single character


def _check_level(context: click.Context, parameter: click.Parameter, level: float) -> float:
    if not 0 <= level <= 1:
        raise click.BadParameter("It is a probability from 0 to 1, such as 0.8.")
    return level


reject_option = click.option(
    "--reject",
    metavar="P",
    default=0.0,
    callback=_check_level,
    help="Leave an input unanswered if its probability is below P, such as 0.8.",
)


def note_doubt(probabilities: Sequence[float], level: float, reject: float) -> "Bools":
    """Say how many inputs are doubtful, and how many were left unanswered. Marks the doubtful."""
    import numpy as np

    chances, inputs = np.array(probabilities), counted(len(probabilities), "input")
    if count := np.count_nonzero(chances < level):
        advice = "" if reject else f" To leave those unanswered, add --reject {level}."
        say(
            f"note: {count:,} of {inputs} {'is' if count == 1 else 'are'} doubtful, with a "
            f"probability below {level}.{advice}",
            err=True,
        )
    if reject:
        rejected = np.count_nonzero(chances < reject)
        say(f"note: Left {rejected:,} of {inputs} unanswered (--reject {reject:g}).", err=True)
    return chances < level


def point_to_read(
    run: str, sources: Sequence[str], doubtful: Sequence[str], schema: "InputSchema"
) -> None:
    """If one of the first doubtful inputs is an image of a whole line, say how to read it."""
    for name in doubtful[:_LOOKED_AT] if schema.shape else ():
        for source in sources:
            is_itself = name == source or (len(sources) == 1 and name == Path(source).name)
            folder = Path(source) if Path(source).is_dir() else Path(source).parent
            path = Path(source) if is_itself else folder / name.removeprefix(f"{source}:")
            if path.is_file() and _is_line(path, schema):
                command = shlex.join(["pixrex", "read", run, str(path)])
                say(f"note: {path} looks like a line of characters. Use: {command}", err=True)
                return


def _is_line(path: Path, schema: "InputSchema") -> bool:
    from pixrex.io.pictures import read_pixels
    from pixrex.lines.finding import find_line

    height, width = schema.shape or (1, 1)
    try:
        line = find_line(str(path), read_pixels(path))
    except DataError:
        return False
    return line is not None and line.length > _LINE_LENGTH * max(width / height, 1)
