"""pixrex read"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from pixrex_app.cli.doubt import note_doubt, reject_option
from pixrex_app.cli.output import print_data, say, show

if TYPE_CHECKING:
    from pixrex.io.source import ImageFiles
    from pixrex.lines.reader import Reading


@click.command("read")
@click.argument("run")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True)
@click.option(
    "--explain", is_flag=True, help="In place of CSV, draw the cuts and each character's reading."
)
@reject_option
def command(run: str, images: tuple[str, ...], explain: bool, reject: float) -> None:
    """Read each IMAGE as one line of text with the model of RUN, as CSV: id, text, probability.

    IMAGE may also be a folder of images, or a table that names them. If the table has their
    texts, those make a column too, and the accuracy goes to standard error.
    """
    from pixrex.io.lines import images_of
    from pixrex.runs.store.folder import load_model

    reader = load_model(run).reader()
    files = _files(images)
    found = reader.read_images(images_of(files), None)
    if explain:
        from rich.console import Console

        from pixrex_app.render.lines import line_explanations

        for explanation in line_explanations(files.ids.tolist(), found, Console()):
            show(explanation)
    else:
        _write_readings(files, [each.reading for each in found], reject)


def _files(sources: Sequence[str]) -> "ImageFiles":
    """As for `predict`, an ID says which source it is from only if there are several."""
    import numpy as np

    from pixrex.io.lines import read_line_inputs
    from pixrex.io.source import ImageFiles
    from pixrex_app.cli.rows import joined_ids, joined_labels

    parts = [read_line_inputs(source) for source in sources]
    if len(parts) == 1:
        return parts[0]
    paths = np.concatenate([part.paths for part in parts])
    return ImageFiles("", paths, joined_labels(parts), joined_ids(sources, parts))


def _write_readings(files: "ImageFiles", readings: Sequence["Reading"], reject: float) -> None:
    from pixrex.csv_text import csv_cells, csv_line
    from pixrex.lines.edits import character_error_rate
    from pixrex.models.doubt import DOUBTFUL

    truths = files.labels.tolist()
    texts = ["" if probability < reject else text for text, probability in readings]
    chances = [probability for _, probability in readings]
    columns = [files.ids, texts, [f"{chance:.6g}" for chance in chances], *[truths] * bool(truths)]
    names = ("id", "text", "probability", "label")[: len(columns)]
    print_data(csv_line(csv_cells(*row)) for row in [names, *zip(*columns, strict=True)])
    note_doubt(chances, DOUBTFUL, reject)
    if truths:
        right = sum(text == truth for text, truth in zip(texts, truths, strict=True))
        say(
            f"whole lines right {right / len(texts):.2%} ({right:,} of {len(texts):,}); "
            f"character error rate {character_error_rate(truths, texts):.2%}",
            err=True,
        )
