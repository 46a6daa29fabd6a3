"""pixrex predict"""

from collections.abc import Iterable
from math import isnan
from typing import TYPE_CHECKING

import click

from pixrex_app.cli.doubt import note_doubt, point_to_read, reject_option
from pixrex_app.cli.output import say, show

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
@reject_option
def command(
    run: str, data: tuple[str, ...], explain: bool, only: tuple[str, ...], reject: float
) -> None:
    """Classify DATA with the model of RUN, as CSV: id, prediction, score, probability.

    DATA is any number of images, folders of images or tables, with or without labels. If it has
    labels, they make a column too, and the accuracy goes to standard error.
    """
    from pixrex.runs.store.folder import load_model
    from pixrex_app.cli.rows import read_rows

    model = load_model(run)
    if reject:
        model.need_calibration()
    rows = read_rows(data, model.schema, only)
    if explain:
        from rich.console import Console

        from pixrex_app.render.explanation import explanations

        for explanation in explanations(model, rows, Console()):
            show(explanation)
    else:
        point_to_read(run, data, _write_predictions(model, rows, reject), model.schema)


def _write_predictions(model: "Model", rows: "Dataset", reject: float) -> list[str]:
    """Returns the IDs of the doubtful rows."""
    from pixrex.csv_text import csv_cells
    from pixrex.data.labels import labels_like
    from pixrex.wording import counted, listed
    from pixrex_app.cli.rows import write_csv

    predicted: list[str] = []
    chances: list[float] = []

    def classify(batch: "Dataset") -> Iterable[tuple[str, str]]:
        labels, scores, probabilities = model.answer(batch)
        chances.extend(probabilities)
        for best, score, probability in zip(labels, scores, probabilities, strict=True):
            predicted.append(label := "" if probability < reject else str(best))
            yield (
                csv_cells(label, "" if isnan(score) else f"{score:.6g}"),
                "" if isnan(probability) else f"{probability:.6g}",
            )

    write_csv(rows, (["prediction", "score"], ["probability"]), classify)
    if blanks := int(model.schema.blanks(rows.values).sum()):
        say(f"note: Found {counted(blanks, 'blank image')}. A blank gets no class.", err=True)
    doubtful = note_doubt(chances, model.doubtful_below, reject)
    if len(rows.labels):
        labels, stand_ins = labels_like(rows.labels, model.classes)
        known = labels.astype(str)
        right = int((known == predicted).sum())
        line = f"accuracy {right / len(rows):.2%} ({right:,} of {len(rows):,})"
        line += "; unanswered inputs count as errors" * any(each < reject for each in chances)
        others = set(known) - {*model.classes.astype(str), *map(str, stand_ins.values())}
        if unseen := sorted({*others, *stand_ins}):
            line += f"; labels that training never saw count as errors: {listed(unseen)}"
        say(line, err=True)
    return [str(name) for name in rows.ids[doubtful]]
