"""pixrex runs"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pixrex_app.cli.options import json_option
from pixrex_app.cli.output import print_json, say, show

if TYPE_CHECKING:
    from pixrex.runs.catalog import Listing

_STYLES = {"failed": "red", "damaged": "red", "stopped": "yellow", "interrupted": "yellow"}


@click.command("runs")
@click.argument("paths", nargs=-1, metavar="[FOLDER]...")
@click.option("--delete", is_flag=True, help="Delete the runs that are named, in place of FOLDER.")
@json_option
def command(paths: tuple[str, ...], delete: bool, as_json: bool) -> None:
    """List the runs at home, or in and below each FOLDER, newest first.

    With --delete, each argument is a run, by its path or its name in the list. A live run is never
    deleted, and nor is any file that pixrex did not write.
    """
    from pixrex.runs.catalog import list_runs
    from pixrex.runs.store.folder import runs_home

    if delete:
        _delete(paths)
        return
    listings = [run for path in paths for run in list_runs(path)] if paths else list_runs()
    if as_json:
        print_json([_as_json(run) for run in listings])
    elif listings:
        _print(listings, Path.cwd() if paths else runs_home().absolute())
    else:
        place = ", ".join(paths) or runs_home()
        say(f"There are no runs in {place}. Start one with: pixrex evolve", err=True)


def _delete(runs: tuple[str, ...]) -> None:
    from pixrex.runs.catalog import delete_run
    from pixrex.wording import listed

    if not runs:
        raise click.UsageError("Name the runs to delete: pixrex runs --delete RUN...")
    for run in runs:
        others = [path.name for path in delete_run(run)]
        kept = f" Its folder stays, with what pixrex did not write: {listed(others)}."
        say(f"Deleted {run}.{kept if others else ''}")


def _as_json(run: "Listing") -> dict[str, object]:
    fields = run._asdict()
    plain = {"run": str(fields.pop("path")), **fields.pop("status")._asdict(), **fields}
    return plain | {"created": run.created.isoformat()}


def _print(listings: list["Listing"], base: Path) -> None:
    """Each run is named as other commands take it: by its name at home, or by its path."""
    from rich.text import Text

    from pixrex_app.render.tables import plain_table

    table = plain_table("run", "kind", "data", "state", "gen.", "valid.", "test", right=(4, 5, 6))
    troubles = []
    for run in listings:
        name = str(run.path.relative_to(base) if run.path.is_relative_to(base) else run.path)
        state, message = run.status
        shares = run.validation_accuracy, run.test_accuracy
        table.add_row(
            Text(name),
            run.kind,
            Text(Path(run.data).name),
            Text(state, "green" if run.status.is_live else _STYLES.get(state, "")),
            "" if run.generation is None else f"{run.generation}/{run.planned}",
            *("" if share is None else f"{share:.1%}" for share in shares),
        )
        if state in ("failed", "damaged"):
            troubles.append(Text(f"{name}: {message}", "dim"))
    show(table, *[""] * bool(troubles), *troubles)
