"""pixrex export"""

from pathlib import Path

import click

from pixrex_app.cli.output import say


@click.command("export")
@click.argument("run")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(run: str, file: Path) -> None:
    """Write the scorecard of RUN as one FILE that needs no pixrex.

    FILE's suffix chooses the language: .py for Python with the standard library alone, or .c for
    C99 with no library at all. To get a scorecard, use pixrex evolve DATA --rules N.
    """
    from pixrex.runs.store.folder import load_model
    from pixrex.wording import counted

    model = load_model(run)
    model.export(file)
    rules = counted(len(model.card().rules), "rule")
    say(f"Wrote {rules} to {file}. Its first lines say what pixels it expects.")
