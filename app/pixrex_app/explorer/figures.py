"""Saving the screen as a figure."""

from itertools import count
from pathlib import Path
from typing import Any

from textual.app import App

from pixrex.errors import RunError
from pixrex_app.render.screen_svg import screen_svg


def screen_as_svg(app: App[Any]) -> str:
    # Textual's own export draws pixels with a font, which it also fetches from the web.
    return screen_svg(app.screen._compositor.render_strips(), app.ansi_theme)


def save_screen(app: App[Any]) -> Path:
    """In the working folder, under the first number that is free."""
    path = next(each for number in count(1) if not (each := Path(f"pixrex-{number}.svg")).exists())
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(screen_as_svg(app))
    except OSError as error:
        raise RunError(f"{path} cannot be written in this folder: {error.strerror}.") from error
    return path.absolute()
