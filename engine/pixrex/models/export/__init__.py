"""A scorecard as one file of Python or C, which gives pixrex's answers without pixrex.

The templates repeat `rules/preparation.py` formula for formula, and must change along with it.
"""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pixrex.data.schema import InputSchema
from pixrex.errors import RunError
from pixrex.models.card.printed import PrintedCard
from pixrex.models.export.c import c_fields
from pixrex.models.export.pixels import ExpectedPixels
from pixrex.models.export.python import python_fields
from pixrex.storage import replacing

_LANGUAGES = {".py": python_fields, ".c": c_fields}


def export(card: PrintedCard, schema: InputSchema, path: Path) -> None:
    """Write the card in the language that the path's suffix names."""
    suffix = path.suffix.lower()
    if suffix not in _LANGUAGES:
        raise RunError(f"{path} names no language. End it in .py for Python, or .c for C.")
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    preparation = card.features.preparation
    pixels = ExpectedPixels.of(schema, preparation)
    source = templates.get_template(f"card{suffix}.jinja").render(
        _LANGUAGES[suffix](card, pixels), card=card, preparation=preparation, pixels=pixels
    )
    try:
        with replacing(path) as file:
            file.write(source.encode())
    except OSError as error:
        raise RunError(f"{path} cannot be written: {error.strerror}.") from error
