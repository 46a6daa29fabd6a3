"""pixrex match"""

from typing import Any

import click

from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.cli.options import given, json_option, setting_options
from pixrex_app.cli.output import print_json, show

_DATA_FLAGS = [
    DataSettings.declarations()[name] for name in ("label", "labels", "id", "drop", "shape")
]


@click.command("match")
@click.argument("regex")
@click.argument("data", required=False)
@click.option(
    "--scan",
    metavar="NAME",
    help="How images are read into lines: flat (one line), rows, columns, diagonals, "
    "antidiagonals, or one row such as row3. [default: flat]",
)
@click.option(
    "--threshold", type=float, help="Ink is a value above this. [default: the middle value]"
)
@setting_options(_DATA_FLAGS)
@click.option("--class", "only", metavar="LABEL", help="Show images of this class alone.")
@click.option(
    "--images",
    type=click.IntRange(0, 10_000),
    default=10,
    metavar="N",
    help="Images to show. [default: 10]",
)
@click.option("--digits", is_flag=True, help="Draw pixels as 0 and 1.")
@json_option
def command(
    regex: str,
    scan: str | None,
    threshold: float | None,
    only: str | None,
    images: int,
    digits: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Show where REGEX matches in the images of DATA, and count its matches by class.

    REGEX may name its scan and plane, as in '10+1@columns' or '10+1@rows/contrast'. DATA is
    anything that pixrex evolve reads, or a run, whose training images are then shown as its regexes
    saw them. The default is the built-in digits.
    """
    if scan and "@" in regex:
        raise click.UsageError("Give the scan after @ or with --scan, not both.")
    settings = EvolveSettings.checked(given(flags))

    from rich.console import Console

    from pixrex.matching.scans import Pattern
    from pixrex_app.render.matches import matches_report
    from pixrex_app.views.match_counts import MatchCounts

    found = MatchCounts.of(Pattern.read(regex, scan or "flat"), settings, threshold)
    if as_json:
        print_json(found.as_json())
    else:
        examples = found.examples(images, only)
        show(*matches_report(found, examples, digits, Console()))
