"""A finished run's result on standard output."""

import json

import click

from pixrex.arrays import Json
from pixrex_app.cli.output import show
from pixrex_app.render.summary import summary


def print_result(result: Json, *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    show(summary(result))
    click.echo(f"\nRun: {result['run']}")
