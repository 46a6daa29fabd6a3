"""A finished run's result on standard output."""

from pixrex.runs.store.result import Result
from pixrex_app.cli.output import print_json, say, show
from pixrex_app.render.summary import summary


def print_result(finished: Result, *, as_json: bool) -> None:
    result = finished.as_json()
    if as_json:
        print_json(result)
        return
    show(summary(result))
    say(f"\nRun: {result['run']}")
