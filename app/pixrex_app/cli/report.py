"""pixrex report"""

import shutil
from pathlib import Path

import click

from pixrex.errors import RunError
from pixrex_app.cli.options import json_option
from pixrex_app.cli.output import print_json, say, show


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
        _write_page(html, render_page(report, patterns).encode())
        say(f"Wrote {html}", err=True)
    if as_json:
        print_json(report.as_json())
    elif html is None:
        from rich.console import Console

        from pixrex_app.render.report import report_text

        show(*report_text(report, 3 if patterns is None else patterns, Console()))
        say(f"Run: {report.folder.path}\nTo replay it: {report.command}")


def _write_page(path: Path, page: bytes) -> None:
    """An older page stays as it is until the new one is whole."""
    from pixrex.storage import replacing

    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(page)
            return
        with replacing(path.resolve()) as file:
            if path.exists():
                shutil.copymode(path, file.name)
            file.write(page)
    except OSError as error:
        raise RunError(f"{path} cannot be written: {error.strerror}.") from error
