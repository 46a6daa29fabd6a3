"""The `pixrex` command. Each subcommand has a file, which is imported only when it is called."""

import atexit
import errno
import gc
import os
import signal
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

import click

from pixrex.errors import PixrexError
from pixrex_app.cli.output import say

COMMANDS = {
    "explore": "Watch and steer evolution in the terminal.",
    "evolve": "Evolve regexes that tell images apart.",
    "select": "Select or weight features, or prune a run's patterns.",
    "inspect": "Show how data would be read, without searching.",
    "match": "Show where a regex matches.",
    "predict": "Classify new data with a run's model.",
    "read": "Read images of whole lines, such as numbers, as text.",
    "transform": "Write the features of a run's model as CSV.",
    "export": "Write a scorecard as one file of Python or C.",
    "report": "Show a run's curves, mistakes and patterns.",
    "study": "Repeat an experiment of the paper or the post over seeds.",
    "sweep": "Try a grid of settings, and rank them by validation accuracy.",
    "runs": "List or delete runs.",
    "resume": "Finish an interrupted run, or extend a finished one.",
    "stop": "Stop a live run, so that it can be resumed.",
}


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = resolve_name(f"{__name__}.{cmd_name}:command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:  # but for a broken pipe, at which click ends quietly
            place = f"{error.filename}: " if error.filename else ""
            is_closed = error.errno == errno.EBADF and not place
            cause = "Standard output is closed" if is_closed else error.strerror or error
            say(f"error: {place}{cause}.", err=True)
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except PixrexError as error:
            say(f"error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)


@click.group(
    "pixrex",
    cls=_LazyCommands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pixrex")
@click.pass_context
def pixrex(context: click.Context) -> None:
    """Evolve readable features for recognizing characters and small images.

    With no command, evolves a scorecard on the built-in digits, in the explorer.
    """
    if context.invoked_subcommand is None:
        from pixrex.settings.rules import FIRST_LESSON

        explore = resolve_name(f"{__name__}.explore:command")
        flags = [f"--{name}={value}" for name, value in FIRST_LESSON.items()]
        explore.invoke(explore.make_context("explore", flags, parent=context))


def main() -> None:
    """The entry point of the `pixrex` script."""
    _replace_closed_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting among the libraries' many objects would only delay their import, and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        pixrex()
    finally:
        _drop_unwritten_output()


def _replace_closed_streams() -> None:
    """Python has None for a stream that was closed, as by `>&-`. Give each a real file.

    Input is then empty, messages are dropped, and a result fails to be written as on a full disk.
    In this order each takes its own descriptor, which a run's file might otherwise get.
    """
    streams = (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    )
    for name, mode, access in streams:
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8", errors="replace"))


def _drop_unwritten_output() -> None:
    """Its failure has been reported. Python would try again at exit, and report it once more."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
