"""pixrex evolve"""

from typing import Any

import click

from pixrex.errors import RunError
from pixrex.settings.common import RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings
from pixrex_app.cli.options import (
    SettingsCommand,
    json_option,
    out_option,
    run_options,
    settings_from,
)


@click.command("evolve", cls=SettingsCommand)
@run_options(EvolveSettings)
@out_option
@json_option
def command(out: str | None, as_json: bool, **flags: Any) -> None:
    """Evolve regexes that tell the images in DATA apart, and train a model on their matches.

    DATA is a folder with a subfolder of images for each class, a table of pixels, an MNIST folder,
    an .npz file, or the name of a data set. The default is the built-in digits.

    With --rules N, the model is a scorecard that a person can read. DATA may then be a finished
    run of rules, whose card is cut down or added to.
    """
    settings: RunSettings = settings_from(EvolveSettings, flags)

    from pixrex.runs.process.runner import start_run
    from pixrex.runs.store.folder import source_run
    from pixrex_app.cli.progress import run_progress
    from pixrex_app.cli.result import print_result

    if (run := source_run(settings)) and not isinstance(settings, RuleSettings):
        raise RunError(
            f"{settings.data} is a run, not data. To go on with it: {run.command('resume')}"
        )
    with run_progress() as progress:
        result = start_run(settings, out, progress)
    print_result(result, as_json=as_json)
