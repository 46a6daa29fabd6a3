"""pixrex select"""

from typing import Any

import click

from pixrex.errors import SettingsError
from pixrex.settings.select import SelectSettings
from pixrex_app.cli.options import (
    SettingsCommand,
    given,
    json_option,
    out_option,
    run_options,
    settings_from,
)


@click.command("select", cls=SettingsCommand)
@run_options(SelectSettings)
@out_option
@json_option
def command(out: str | None, as_json: bool, **flags: Any) -> None:
    """Select or weight the features of DATA, and train a k-NN model on them.

    DATA is a table with a label column, or anything that pixrex evolve reads. The
    default is the built-in digits.

    If DATA is a finished regex run, its patterns are pruned, by default to at most a third. If it
    is a finished selection, --size N makes the model of another size on its front.
    """
    settings = settings_from(SelectSettings, flags)

    from pixrex.runs.process.resizing import resize_run
    from pixrex.runs.process.runner import start_run
    from pixrex.runs.store.folder import source_run
    from pixrex_app.cli.progress import run_progress
    from pixrex_app.cli.result import print_result

    source = source_run(settings)
    with run_progress() as progress:
        if source and settings.size and isinstance(source.settings(), SelectSettings):
            if others := ", ".join(sorted(given(flags).keys() - {"data", "size"})):
                raise SettingsError(f"--size reuses the run's search. Leave out {others}.")
            result = resize_run(source, settings.size, out, progress)
        else:
            result = start_run(settings, out, progress)
    print_result(result, as_json=as_json)
