"""pixrex study"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType
from rich.text import Text

from pixrex.runs.sweeps.comparison import Comparison, Row
from pixrex.settings.kinds import read_toml
from pixrex.settings.select import SelectSettings
from pixrex.studies.catalog import STUDIES
from pixrex.studies.study import Study
from pixrex_app.cli.batches import batch_options, run_batch
from pixrex_app.cli.options import SettingsCommand, given, setting_options
from pixrex_app.render.comparison import comparison_plot, comparison_table, table_key

_FLAGS = (
    *("test", "label", "groups", "shape", "limit", "test_share", "seed"),
    *("population", "generations", "scaling", "threshold"),
)


class _StudyCommand(SettingsCommand):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Studies"):
            formatter.write_dl([(name, study.question) for name, study in STUDIES.items()])


def _read_points(context: click.Context, option: click.Parameter, text: str | None) -> list[int]:
    words = (text or "").replace(",", " ").split()
    if not all(word.isdecimal() for word in words):
        raise click.BadParameter("Give whole numbers with commas, such as 8,12,16.")
    return [int(word) for word in words]


@click.command("study", cls=_StudyCommand)
@click.argument("name", type=click.Choice(list(STUDIES)), metavar="NAME")
@click.argument("data", required=False)
@click.option("--seeds", type=click.IntRange(1), default=5, metavar="N", help="[default: 5]")
@click.option(
    "--points",
    callback=_read_points,
    metavar="N,N,...",
    help="The levels, added features, rows, features or rules to try. Unset: the study's own.",
)
@click.option("--preset", metavar="NAME", help="The GA: paper or default. [default: paper]")
@click.option("--config", type=Path, metavar="FILE", help="Settings for all runs, in a TOML file.")
@batch_options
@setting_options(SelectSettings.declarations()[name] for name in _FLAGS)
def command(
    name: str,
    seeds: int,
    points: list[int],
    config: Path | None,
    out: str | None,
    as_json: bool,
    as_csv: bool,
    **flags: Any,
) -> None:
    """Repeat an experiment over seeds, on DATA or the built-in digits.

    The paper's studies train on 300 rows, unless --limit says otherwise; --limit "" takes all.
    The same command continues a study that was interrupted.
    """
    study, values = STUDIES[name], (read_toml(config) if config else {}) | given(flags)
    run_batch(
        lambda observer: study.run(values, seeds=seeds, points=points, out=out, observer=observer),
        partial(_describe, study),
        as_json=as_json,
        as_csv=as_csv,
    )


def _describe(study: Study, comparison: Comparison) -> list[RenderableType]:
    parts: list[RenderableType] = [Text(study.question), ""]
    parts += [comparison_table(comparison), table_key(comparison)]
    for metric in study.metrics:
        if metric.key in study.plotted:
            for title, panel in _panels(comparison, study.panels).items():
                parts += ["", Text(metric.heading + title, "bold"), comparison_plot(panel, metric)]
    return parts


def _panels(comparison: Comparison, label: str | None) -> dict[str, Comparison]:
    """The rows that are plotted together, by the end of their title."""
    if label is None:
        return {"": comparison}
    panels: dict[str, list[Row]] = {}
    for row in comparison.rows:
        others = {name: value for name, value in row.labels.items() if name != label}
        panels.setdefault(f" {label} {row.labels[label]}", []).append(row._replace(labels=others))
    return {title: replace(comparison, rows=rows) for title, rows in panels.items()}
