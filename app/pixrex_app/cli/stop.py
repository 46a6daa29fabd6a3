"""pixrex stop"""

import click

from pixrex.errors import RunError
from pixrex_app.cli.output import say

PATIENCE_SECONDS = 30


@click.command("stop")
@click.argument("run")
def command(run: str) -> None:
    """Stop RUN, wherever it was started, and wait until it has stopped. It can be resumed."""
    from pixrex.runs.process.commands import stop_run
    from pixrex.runs.process.status import is_being_written, read_status
    from pixrex.runs.store.folder import RunFolder

    folder = RunFolder.open(run)
    if not is_being_written(folder):
        say(f"{run} is not live. Its state is: {read_status(folder).state}.")
    elif not stop_run(folder, PATIENCE_SECONDS):
        raise RunError(
            f"{run} has not stopped in {PATIENCE_SECONDS} s. Its process may be suspended; it will "
            "stop when it goes on, and it is safe to kill."
        )
    elif read_status(folder).state == "finished":
        say(f"{run} finished before it could be stopped.")
    else:
        say(f"Stopped. To go on: {folder.command('resume')}")
