"""pixrex inspect"""

from typing import Any

import click

from pixrex.settings.common import DataSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.cli.options import given, json_option, setting_options
from pixrex_app.cli.output import print_json, show

_PREPARATION = ("thresholds", "planes", "straighten", "regions", "grid")


@click.command("inspect")
@click.argument("data")
@setting_options(DataSettings.declarations().values())
@setting_options(EvolveSettings.declarations()[name] for name in _PREPARATION)
@click.option("--class", "only", metavar="LABEL", help="Draw images of this class alone.")
@click.option(
    "--images",
    type=click.IntRange(0, 100),
    default=2,
    metavar="N",
    help="Images of each class to draw. [default: 2]",
)
@json_option
def command(only: str | None, images: int, as_json: bool, **flags: Any) -> None:
    """Show how DATA would be read, without searching.

    That is each column's role and the reason for it, the gaps, the classes and the split. Images
    are drawn as given, and as the regexes of pixrex evolve will see them.
    """
    chosen = given(flags)
    of_data = {name: value for name, value in chosen.items() if name not in _PREPARATION}
    settings = DataSettings.checked({"validation_share": 0} | of_data)

    from dataclasses import asdict

    from rich.console import Console

    from pixrex_app.render.inspection import inspection_report
    from pixrex_app.views.inspection import inspect

    inspection, preparation = inspect(settings, EvolveSettings.checked(chosen))
    if as_json:
        print_json(asdict(inspection) | {"preparation": preparation and preparation.as_json()})
        return
    drawings = []
    if preparation:
        from pixrex_app.render.preparation import preparation_report

        drawings = list(preparation_report(preparation, images, only, Console()))
    show(*inspection_report(inspection), *drawings)
