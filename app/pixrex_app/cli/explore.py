"""pixrex explore"""

import codecs
import gc
import os
import shlex
import signal
import sys
from typing import TYPE_CHECKING, Any

import click

from pixrex.errors import PixrexError, SettingsError
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.cli.options import SettingsCommand, given, out_option, run_options, settings_from
from pixrex_app.cli.output import say

if TYPE_CHECKING:
    from pixrex_app.explorer.state.session import Session

NO_TERMINAL = """The explorer needs a terminal (over SSH, add -t). These commands need none:

  pixrex evolve [DATA]   evolve regexes, and print the result
  pixrex select [DATA]   select or weight features
  pixrex report RUN      show a run

For the rest: pixrex --help"""


@click.command("explore", cls=SettingsCommand)
@run_options(EvolveSettings)
@out_option
@click.option("--watch", is_flag=True, help="Only watch the run; never steer it.")
@click.option(
    "--theme",
    type=click.Choice(["dark", "light", "terminal"]),
    envvar="PIXREX_THEME",
    help="Colours; terminal uses the terminal's own 16. [default: dark, if there are 256]",
)
@click.option("--ascii", is_flag=True, envvar="PIXREX_ASCII", help="Draw in ASCII only.")
def command(out: str | None, watch: bool, theme: str | None, ascii: bool, **flags: Any) -> None:
    """Evolve regexes on DATA, and watch and steer the search.

    DATA is as for pixrex evolve. It may also be a run, live or finished, or a folder of runs.
    """
    settings = settings_from(EvolveSettings, flags)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PixrexError(NO_TERMINAL)
    gc.disable()  # imports make many objects, and no garbage
    os.environ.setdefault("TEXTUAL_FPS", "250")  # read on import; only changes are ever painted
    # The run starts first, so that it loads its data while Textual is being imported.
    session = _open(settings, given(flags | {"out": out}), watch)

    from pixrex_app.explorer.app import Explorer

    # A hang-up must end this process, as that is what releases a paused run.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ascii = ascii or codecs.lookup(sys.stdout.encoding).name != "utf-8"
    app = Explorer(
        session, runs_folder=None if session else settings.data, theme=theme, ascii=ascii
    )
    _favour_the_screen()
    app.run()
    for each in dict.fromkeys([*app.left_running, *filter(None, [app.session])]):
        _say_where(each, is_running=each in app.left_running)
    sys.exit(app.return_code)


def _favour_the_screen() -> None:
    """Keep collections of garbage short, and keep a repaint from waiting for a worker."""
    gc.freeze()
    gc.set_threshold(5_000)
    gc.enable()
    sys.setswitchinterval(0.001)


def _open(settings: EvolveSettings, typed: dict[str, Any], watch: bool) -> "Session | None":
    """The run that the arguments name or describe; None for a folder of runs."""
    from pixrex.runs.store.folder import holds_runs, source_run
    from pixrex_app.explorer.state.session import Session

    data, run = settings.data, source_run(settings)
    if not (run or holds_runs(settings)):
        if watch:
            raise SettingsError(f"--watch needs a run, and {data} is not one. See: pixrex runs")
        return Session.start(settings, typed.get("out"))
    if extra := [name for name in typed if name != "data"]:
        raise SettingsError(
            f"{data} has its own settings, so {extra[0]} cannot be given. Change it once open."
        )
    return Session.attach(run, watch_only=watch) if run else None


def _say_where(session: "Session", *, is_running: bool) -> None:
    run = session.run
    if run.folder.path.exists():
        lead = "Still running. To watch" if is_running else "To open it again"
        say(f"{lead}: pixrex explore {shlex.quote(str(run.folder.path))}", err=True)
