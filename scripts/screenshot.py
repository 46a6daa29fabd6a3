"""Make docs/explorer.svg, the explorer partway through a real run: python scripts/screenshot.py"""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from pixrex.matching.scans import Pattern
from pixrex.runs.process.commands import stop_run
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.explorer.app import Explorer
from pixrex_app.explorer.state.session import Session

PICTURE = Path(__file__).parent.parent / "docs" / "explorer.svg"
SIZE = (112, 38)
GENERATION = 30


def legibility(pattern: Pattern) -> tuple[bool, ...]:
    """The clearest patterns begin on ink, take in background, and run straight."""
    straight = pattern.scan in ("rows", "columns")
    return straight, {"0", "1"} <= set(pattern.regex), pattern.regex.startswith("1")


def self_contained(svg: str) -> str:
    """The picture in the reader's own fonts, with its spaces kept by every renderer."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def photograph(session: Session) -> str:
    """Step to one generation, so that the picture is the same every time."""
    session.take_remote().step(GENERATION)
    app = Explorer(session, theme="dark")
    async with app.run_test(size=SIZE) as pilot, asyncio.timeout(120):
        while not (session.overlay and session.run.status.state == "paused"):
            await pilot.pause(0.2)
        session.chosen = max(session.bank, key=legibility)
        app.sync()
        await pilot.pause(0.5)
        return app.export_screenshot(simplify=True)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with TemporaryDirectory() as home:
        session = Session.start(EvolveSettings(), f"{home}/first-run")
        try:
            PICTURE.write_text(self_contained(asyncio.run(photograph(session))), encoding="utf-8")
        finally:
            stop_run(session.run.folder, patience=30)
