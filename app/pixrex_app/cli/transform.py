"""pixrex transform"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pixrex.arrays import Floats


@click.command("transform")
@click.argument("run")
@click.argument("data", nargs=-1, required=True)
def command(run: str, data: tuple[str, ...]) -> None:
    """Write the features that the model of RUN sees in DATA, as CSV: id, then a column each.

    DATA is any number of images, folders of images or tables, with or without labels. If it has
    labels, they make a last column.
    """
    from pixrex.runs.store.folder import load_model
    from pixrex_app.cli.rows import read_rows, write_csv

    model = load_model(run)
    rows = read_rows(data, model.schema)
    names = model.get_feature_names_out()
    write_csv(rows, (names, ()), lambda batch: zip(_exactly(model.transform(batch))))


def _exactly(features: "Floats") -> Iterator[str]:
    """Rows with digits enough to read back the same."""
    template = ",".join(["%.9g" if features.itemsize == 4 else "%r"] * features.shape[1])
    return (template % tuple(row.tolist()) for row in features)
