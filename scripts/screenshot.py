"""Make docs/explorer.svg, bare `pixrex` partway through its run: python scripts/screenshot.py"""

import asyncio
import math
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from pixrex.rules.rule import Rule
from pixrex.runs.process.commands import stop_run
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import with_preset
from pixrex.settings.rules import FIRST_LESSON
from pixrex_app.explorer.app import Explorer
from pixrex_app.explorer.figures import screen_as_svg
from pixrex_app.explorer.state.session import Session

PICTURE = Path(__file__).parent.parent / "docs" / "explorer.svg"
SIZE = (140, 42)
GENERATION = 110


def legibility(rule: Rule) -> tuple[bool, ...]:
    """The clearest rules run straight, and have both ink and background to match."""
    return rule.scan in ("rows", "columns"), {"0", "1"} <= set(rule.regex), "^" not in rule.regex


async def photograph(session: Session) -> str:
    """Step to one generation, so that the picture is the same every time."""
    session.take_remote().set_rate(math.inf)
    session.take_remote().step(GENERATION)
    app = Explorer(session, theme="dark")
    async with app.run_test(size=SIZE) as pilot, asyncio.timeout(120):
        while not (session.overlay and session.run.status.state == "paused"):
            await pilot.pause(0.2)
        session.chosen = max(
            (each for each in session.bank if isinstance(each, Rule)), key=legibility
        )
        app.sync()
        await pilot.pause(0.5)
        return screen_as_svg(app)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with TemporaryDirectory() as home:
        session = Session.start(with_preset(EvolveSettings, FIRST_LESSON), f"{home}/first-run")
        try:
            PICTURE.write_text(asyncio.run(photograph(session)), encoding="utf-8")
        finally:
            stop_run(session.run.folder, patience=30)
