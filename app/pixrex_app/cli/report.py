"""pixrex report"""

import shutil
from pathlib import Path

import click

from pixrex.csv_text import csv_cells, csv_line
from pixrex.errors import RunError
from pixrex_app.cli.options import json_option
from pixrex_app.cli.output import print_json, say, show

_CURVES_START = b"generation,seconds,"


@click.command("report")
@click.argument("run")
@click.option("--html", type=Path, metavar="FILE", help="Write one self-contained page.")
@click.option("--svg", type=Path, metavar="FOLDER", help="Write each plot and drawing as an SVG.")
@click.option("--csv", type=Path, metavar="FILE", help="Write the curves, a row a generation.")
@click.option(
    "--patterns",
    type=click.IntRange(0),
    metavar="N",
    help="Patterns to draw on images. [default: 3 in the terminal, all in files]",
)
@json_option
def command(
    run: str,
    html: Path | None,
    svg: Path | None,
    csv: Path | None,
    patterns: int | None,
    as_json: bool,
) -> None:
    """Show the curves, mistakes and patterns of RUN, whether or not it has finished."""
    from pixrex.runs.store.folder import RunFolder
    from pixrex_app.views.report import Report

    report = Report(RunFolder.open(run))
    if html is not None:
        from pixrex_app.render.html.page import render_page

        if html.is_file() and html.suffix.lower() not in (".html", ".htm"):
            raise RunError(f"{html} exists and is not a web page. Choose another file.")
        _write(html, render_page(report, patterns).encode())
        say(f"Wrote {html}", err=True)
    if csv is not None:
        if csv.is_file() and not _holds_curves(csv):
            raise RunError(f"{csv} exists and does not hold curves. Choose another file.")
        _write(csv, b"".join(csv_line(csv_cells(*row)) for row in report.curve_table))
        say(f"Wrote {csv}", err=True)
    if svg is not None:
        from pixrex_app.render.html.figures import figures

        if svg.exists() and not svg.is_dir():
            raise RunError(f"{svg} is a file. Give a folder, to hold one SVG for each figure.")
        svg.mkdir(parents=True, exist_ok=True)
        for name, figure in figures(report, patterns):
            _write(svg / f"{name}.svg", figure.encode())
            say(f"Wrote {svg / name}.svg", err=True)
    if as_json:
        print_json(report.as_json())
    elif not (html or svg or csv):
        from rich.console import Console

        from pixrex_app.render.report import report_text

        show(*report_text(report, 3 if patterns is None else patterns, Console()))
        say(f"Run: {report.folder.path}\nTo replay it: {report.command}")


def _holds_curves(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_CURVES_START)) in (b"", _CURVES_START)


def _write(path: Path, content: bytes) -> None:
    """An older file stays as it is until the new one is whole."""
    from pixrex.storage import replacing

    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(content)
            return
        with replacing(path.resolve()) as file:
            if path.exists():
                shutil.copymode(path, file.name)
            file.write(content)
    except OSError as error:
        raise RunError(f"{path} cannot be written: {error.strerror}.") from error
