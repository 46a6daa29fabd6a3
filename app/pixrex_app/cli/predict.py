"""pixrex predict"""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pixrex.data.dataset import Dataset
    from pixrex.models.model import Model


@click.command("predict")
@click.argument("run")
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--explain", is_flag=True, help="In place of CSV, show what counted for and against each label."
)
@click.option("--only", metavar="ID", multiple=True, help="Only this input. [repeatable]")
def command(run: str, data: tuple[str, ...], explain: bool, only: tuple[str, ...]) -> None:
    """Classify DATA with the model of RUN, as CSV: id, prediction, score.

    DATA is any number of images, folders of images or tables, with or without labels. If it has
    labels, they make a last column, and the accuracy goes to standard error.
    """
    from pixrex.runs.folder import load_model
    from pixrex_app.cli.rows import read_rows

    model = load_model(run)
    rows = read_rows(data, model.reading, only)
    if explain:
        from pixrex_app.cli.explanation import print_explanations

        print_explanations(model, rows)
    else:
        _write_predictions(model, rows)


def _write_predictions(model: "Model", rows: "Dataset") -> None:
    from pixrex_app.cli.rows import batches, csv_cells, header, lines, write

    write([header(rows, ["prediction", "score"])])
    right = 0
    for batch in batches(rows):
        labels, scores = model.predict_with_scores(batch)
        pairs = zip(labels.tolist(), scores.tolist(), strict=True)
        write(lines(batch, (csv_cells([label, f"{score:.6g}"]) for label, score in pairs)))
        if len(batch.labels):
            right += int((labels.astype(str) == batch.labels.astype(str)).sum())
    if len(rows.labels):
        click.echo(_accuracy(right, rows, model), err=True)


def _accuracy(right: int, rows: "Dataset", model: "Model") -> str:
    from pixrex.data.wording import listed

    line = f"accuracy {right / len(rows):.2%} ({right:,} of {len(rows):,})"
    unseen = sorted(set(rows.labels.astype(str)) - set(model.classes.astype(str)))
    warning = f"; labels that training never saw count as errors: {listed(unseen)}"
    return line + warning if unseen else line
