"""A finished run's result on standard output."""

from pixrex.arrays import Json
from pixrex_app.cli.output import print_json, say, show
from pixrex_app.render.summary import summary


def print_result(result: Json, *, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    show(summary(result))
    say(f"\nRun: {result['run']}")
