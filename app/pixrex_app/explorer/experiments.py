"""Starting an experiment from the palette."""

from collections.abc import Iterator
from functools import partial

from textual.app import App, SystemCommand

from pixrex.runs.process.forking import Branch
from pixrex.runs.process.launching import create_run, launch
from pixrex_app.explorer.host import host_of
from pixrex_app.explorer.state.experiments import EXPERIMENTS, Experiment
from pixrex_app.explorer.state.session import Session
from pixrex_app.explorer.widgets.dialogs import Question

_START = "Start"


def experiment_commands(app: App[None]) -> Iterator[SystemCommand]:
    for each in EXPERIMENTS:
        yield SystemCommand(
            f"Experiment: {each.title}", each.difference, partial(_offer, app, each)
        )


def _offer(app: App[None], experiment: Experiment) -> None:
    """It takes the open run's seed, so that it can be tried on others."""
    host = host_of(app)
    seed = host.session.run.settings.seed if host.session else 0
    text = (
        f"Two runs search the digits for one rule. The one in view has {experiment.difference}. "
        'The control\'s curves are marked "was".\n\n'
        f"What to look for: {experiment.look_for}\n\nv shows other plots, and g the families."
    )

    def start(answer: str | None) -> None:
        if answer:
            host.switch_run(partial(_begin, experiment, seed))

    app.push_screen(Question(experiment.title, text, [_START]), start)


def _begin(experiment: Experiment, seed: int) -> Session:
    control = create_run(experiment.control(seed))
    launch(control)
    return Session.branch(control, Branch(experiment.variant(seed), 0, experiment.difference))
