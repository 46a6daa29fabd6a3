"""pixrex resume"""

import click

from pixrex_app.cli.options import json_option


@click.command("resume")
@click.argument("run")
@click.option("--generations", type=click.IntRange(1), help="Go on to this total of generations.")
@click.option("--scheduler", metavar="ADDRESS", help='Go on with this Dask cluster; "" for none.')
@json_option
def command(run: str, generations: int | None, scheduler: str | None, as_json: bool) -> None:
    """Finish RUN with the result that it would have had without the break, or extend it."""
    from pixrex.runs.process.launching import set_scheduler
    from pixrex.runs.process.runner import resume_run
    from pixrex.runs.store.folder import RunFolder
    from pixrex_app.cli.progress import run_progress
    from pixrex_app.cli.result import print_result

    folder = RunFolder.open(run)
    if scheduler is not None:
        set_scheduler(folder, scheduler or None)
    with run_progress() as progress:
        result = resume_run(folder, generations, progress)
    print_result(result, as_json=as_json)
