"""pixrex transform"""

import click


@click.command("transform")
@click.argument("run")
@click.argument("data", nargs=-1, required=True)
def command(run: str, data: tuple[str, ...]) -> None:
    """Write the features that the model of RUN sees in DATA, as CSV: id, then a column each.

    DATA is any number of images, folders of images or tables, with or without labels. If it has
    labels, they make a last column.
    """
    from pixrex.runs.folder import load_model
    from pixrex_app.cli.rows import batches, header, lines, read_rows, write

    model = load_model(run)
    rows = read_rows(data, model.reading)
    write([header(rows, model.get_feature_names_out())])
    for batch in batches(rows):
        features = model.transform(batch)
        exact = "%.9g" if features.itemsize == 4 else "%r"  # digits enough to read back the same
        template = ",".join([exact] * features.shape[1])
        write(lines(batch, (template % tuple(row.tolist()) for row in features)))
