"""pixrex report"""

import json
from pathlib import Path

import click

from pixrex.errors import RunError
from pixrex_app.cli.options import json_option


@click.command("report")
@click.argument("run")
@click.option("--html", type=Path, metavar="FILE", help="Write one self-contained page.")
@click.option(
    "--patterns",
    type=click.IntRange(0),
    metavar="N",
    help="Patterns to draw on images. [default: 3 in the terminal, all on a page]",
)
@json_option
def command(run: str, html: Path | None, patterns: int | None, as_json: bool) -> None:
    """Show the curves, mistakes and patterns of RUN, whether or not it has finished."""
    from pixrex.runs.store.folder import RunFolder
    from pixrex_app.views.report import Report

    report = Report(RunFolder.open(run))
    if html is not None:
        from pixrex_app.render.html.page import render_page

        if html.is_file() and html.suffix.lower() not in (".html", ".htm"):
            raise RunError(f"{html} exists and is not a web page. Choose another file.")
        page = render_page(report, patterns)
        try:
            html.write_text(page, encoding="utf-8", errors="replace")
        except OSError as error:
            raise RunError(f"{html} cannot be written: {error.strerror}.") from error
        click.echo(f"Wrote {html}", err=True)
    if as_json:
        click.echo(json.dumps(report.as_json(), indent=2))
    elif html is None:
        from rich.console import Console

        from pixrex_app.cli.output import show
        from pixrex_app.render.report import report_text

        show(*report_text(report, 3 if patterns is None else patterns, Console()))
        click.echo(f"Run: {report.folder.path}\nTo replay it: {report.command}")
