"""pixrex inspect"""

from typing import Any

import click

from pixrex.settings.common import DataSettings
from pixrex_app.cli.options import given, json_option, setting_options
from pixrex_app.cli.output import print_json, show


@click.command("inspect")
@click.argument("data")
@setting_options(DataSettings.declarations().values())
@json_option
def command(as_json: bool, **flags: Any) -> None:
    """Show how DATA would be read, without searching.

    That is each column's role and the reason for it, the gaps, the classes and the split.
    """
    settings = DataSettings.checked({"validation_share": 0} | given(flags))

    from dataclasses import asdict

    from pixrex.io.loading import load_split
    from pixrex_app.render.inspection import inspection_report
    from pixrex_app.views.inspection import Inspection

    inspection = Inspection.of(load_split(settings))
    if as_json:
        print_json(asdict(inspection))
    else:
        show(*inspection_report(inspection))
