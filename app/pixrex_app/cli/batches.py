"""What `study` and `sweep` share: their flags, their progress and their table."""

import json
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table
from rich.text import Text

from pixrex.data.splits import Split
from pixrex.runs.sweeps.batch import BatchObserver, Progress
from pixrex.runs.sweeps.comparison import Comparison, Estimate, Unit
from pixrex_app.cli.options import Function, json_option
from pixrex_app.cli.output import show
from pixrex_app.cli.summary import plain_table

# What a figure is multiplied by, and how its mean and its interval's half are written.
_FORMATS: dict[Unit, tuple[int, str, str]] = {
    "share": (100, "{:.2f}%", "{:.2f}"),
    "points": (100, "{:+.2f}", "{:.2f}"),
    "count": (1, "{:,.1f}", "{:,.1f}"),
    "seconds": (1, "{:,.2f}", "{:,.2f}"),
}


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
        click.echo(json.dumps(comparison.as_json(), indent=2))
    elif as_csv:
        click.echo(comparison.as_csv(), nl=False)
    else:
        show(*describe(comparison))
        click.echo(f"\nTo open the runs: pixrex explore {shlex.quote(str(comparison.folder))}")
    if failed := len(comparison.failures):
        click.echo(
            f"{failed} of the runs failed. Put that right, then repeat the command.", err=True
        )
        raise SystemExit(1)


def comparison_table(comparison: Comparison) -> Table:
    """A line for each row. The seeds get a column only if some rows lack some."""
    rows, metrics = comparison.rows, comparison.metrics
    is_ragged = any(row.seeds < len(comparison.about["seeds"]) for row in rows)
    labels = list(rows[0].labels)
    headings = [*labels, *(metric.heading for metric in metrics), *["seeds"] * is_ragged]
    table = plain_table(*headings, right=tuple(range(len(labels), len(headings))))
    for row in rows:
        table.add_row(
            *(Text(str(value) or "unset") for value in row.labels.values()),
            *(_written(row.estimates[key], unit) for key, _, unit in metrics),
            *[str(row.seeds)] * is_ragged,
        )
    return table


def table_key(comparison: Comparison) -> Text:
    count = len(comparison.about["seeds"])
    key = f"Means of {count} seeds, with 95% intervals." if count > 1 else "One seed: no intervals."
    return Text(key, "dim")


def _written(estimate: Estimate | None, unit: Unit) -> Text:
    if estimate is None:
        return Text()
    mean, low, high = estimate
    if unit == "rate":
        reach = "" if low is None else f" ({low:.0%}-{high:.0%})"
        return Text.assemble(f"{mean:.0%}", (reach, "dim"))
    factor, of_mean, of_reach = _FORMATS[unit]
    sign = "+-" if Console().options.ascii_only else "±"
    reach = "" if high is None else f" {sign}{of_reach.format(factor * (high - mean))}"
    return Text.assemble(of_mean.format(factor * mean), (reach, "dim"))


def _note(console: Console, notes: Sequence[str], said: set[str]) -> None:
    for note in (note for note in notes if note not in said):
        console.out(f"note: {note}")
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
            console.out(f"{event.total:,} runs in {event.folder}{earlier}")
            return
        line, cause = f"{event.done}/{event.total} {event.latest.trial.name}", event.latest.error
        if cause and cause not in said:
            said.add(cause)
            console.out(f"{line} failed: {cause}")
        elif bar.disable:
            console.out(f"{line} failed likewise" if cause else line)

    try:
        with bar:
            yield observe
    except KeyboardInterrupt:
        console.out("Stopped. The same command goes on from here.")
        raise
