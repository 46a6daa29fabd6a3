"""pixrex resume"""

import click

from pixrex.settings.own_code import OWN_CODE
from pixrex_app.cli.options import given, json_option


@click.command("resume")
@click.argument("run")
@click.option("--generations", type=click.IntRange(1), help="Go on to this total of generations.")
@click.option("--jobs", metavar="N", help='Go on with this many threads; "" for all cores.')
@click.option("--scheduler", metavar="ADDRESS", help='Go on with this Dask cluster; "" for none.')
@click.option("--own-fitness", metavar="MODULE:NAME", help="The run's own fitness, named again.")
@click.option("--own-crossover", metavar="MODULE:NAME", help="Likewise its own crossover.")
@click.option("--own-mutation", metavar="MODULE:NAME", help="Likewise its own mutation.")
@json_option
def command(run: str, generations: int | None, as_json: bool, **flags: str | None) -> None:
    """Finish RUN with the result that it would have had without the break, or extend it."""
    from pixrex.runs.process.launching import set_resources
    from pixrex.runs.process.runner import resume_run
    from pixrex.runs.store.folder import RunFolder
    from pixrex_app.cli.progress import run_progress
    from pixrex_app.cli.result import print_result

    folder = RunFolder.open(run)
    resources = given(flags)
    named = [resources.pop(name) for name in OWN_CODE if name in resources]
    folder.settings().changed(**resources)  # refuses a bad value
    if resources and (generations or not folder.is_finished()):
        set_resources(folder, **resources)
    with run_progress() as progress:
        result = resume_run(folder, generations, progress, named)
    print_result(result, as_json=as_json)
