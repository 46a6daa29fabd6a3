"""What `study` and `sweep` share: their flags, their progress and their output."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from pixrex.data.splits import Split
from pixrex.runs.sweeps.batch import BatchObserver, Progress
from pixrex.runs.sweeps.comparison import Comparison
from pixrex_app.cli.options import Function, json_option
from pixrex_app.cli.output import print_data, print_json, say, show
from pixrex_app.views.escapes import escaped_lines


def batch_options(function: Function) -> Function:
    """Add --jobs, --scheduler, --out, --json and --csv."""
    decorators = [
        click.option(
            "--jobs", metavar="N", help="Runs at once. Unset: $PIXREX_JOBS, or all cores."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option("--out", metavar="FOLDER", help="Where the runs go, or went the last time."),
        json_option,
        click.option("--csv", "as_csv", is_flag=True, help="Print the table as CSV."),
    ]
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def run_batch(
    run: Callable[[BatchObserver], Comparison],
    describe: Callable[[Comparison], list[RenderableType]],
    *,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Run with progress, print the result in the form asked for, and exit 1 if a run failed."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv. The folder gets both in any case.")
    said: set[str] = set()  # many runs have the same notes, or fail for the same cause
    with _progress(said) as observer:
        comparison = run(observer)
    _note(Console(stderr=True, highlight=False), comparison.notes, said)
    if as_json:
        print_json(comparison.as_json())
    elif as_csv:
        print_data([comparison.as_csv()])
    else:
        show(*describe(comparison))
        say(f"\nTo open the runs: pixrex explore {shlex.quote(str(comparison.folder))}")
    if failed := len(comparison.failures):
        say(f"{failed} of the runs failed. Put that right, then repeat the command.", err=True)
        raise SystemExit(1)


def _note(console: Console, notes: Sequence[str], said: set[str]) -> None:
    for note in (note for note in notes if note not in said):
        console.out(escaped_lines(f"note: {note}"))
    said.update(notes)


@contextmanager
def _progress(said: set[str]) -> Iterator[BatchObserver]:
    """A bar on a terminal, and in a pipe a line for each run."""
    console = Console(stderr=True, highlight=False)
    columns = SpinnerColumn("line"), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Bar(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=None)

    def observe(event: Progress | Split) -> None:
        if isinstance(event, Split):
            _note(console, event.notes, said)
            return
        bar.update(task, completed=event.done, total=event.total)
        if event.latest is None:
            earlier = f", {event.done:,} done earlier" if event.done else ""
            console.out(escaped_lines(f"{event.total:,} runs in {event.folder}{earlier}"))
            return
        line, cause = f"{event.done}/{event.total} {event.latest.trial.name}", event.latest.error
        if cause and cause not in said:
            said.add(cause)
            console.out(escaped_lines(f"{line} failed: {cause}"))
        elif bar.disable:
            console.out(escaped_lines(f"{line} failed likewise" if cause else line))

    try:
        with bar:
            yield observe
    except KeyboardInterrupt:
        console.out("Stopped. The same command goes on from here.")
        raise
