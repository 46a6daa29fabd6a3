"""A finished run's result on standard output."""

from pixrex.runs.store.folder import RunFolder
from pixrex.runs.store.result import Result
from pixrex_app.cli.output import print_json, say, show
from pixrex_app.render.summary import summary
from pixrex_app.views.kinds import run_view


def print_result(result: Result, *, as_json: bool) -> None:
    if as_json:
        print_json(result.as_json())
        return
    show(summary(run_view(RunFolder.open(result.run).settings(), result=result)))
    say(f"\nRun: {result.run}")
