"""pixrex sweep"""

from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType
from rich.text import Text

from pixrex.runs.sweeps import Sweep
from pixrex.runs.sweeps.comparison import Comparison
from pixrex_app.cli.batches import batch_options, run_batch
from pixrex_app.cli.options import given
from pixrex_app.render.comparison import comparison_table, table_key


@click.command("sweep")
@click.argument("file", type=Path, metavar="FILE.toml")
@batch_options
def command(file: Path, out: str | None, as_json: bool, as_csv: bool, **flags: Any) -> None:
    """Run each combination of a grid for several seeds, and rank by validation accuracy.

    The same command continues a sweep that was interrupted. A file looks like this:

    \b
        kind = "select"     # or "evolve", the default
        data = "digits"     # and any other setting
        seeds = 3           # or a list
        [grid]
        population = [20, 50]
        max_features = [8, 16, 32]
    """
    sweep = Sweep.read(file, **given(flags))
    run_batch(partial(sweep.run, out), _describe, as_json=as_json, as_csv=as_csv)


def _describe(comparison: Comparison) -> list[RenderableType]:
    skipped = [
        Text(f"Skipped {each['settings']}: {each['error']}", "dim")
        for each in comparison.about["skipped"]
    ]
    heading = Text("Best first, by validation accuracy.")
    return [heading, "", comparison_table(comparison), table_key(comparison), *skipped]
