"""Driving the explorer with Textual's Pilot, and reading its screen."""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from functools import wraps

from textual import events
from textual.keys import _character_to_key

from pixrex.runs.store.folder import RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex_app.explorer.app import Explorer
from pixrex_app.explorer.state.session import Session

SMALL, LARGE = (80, 24), (120, 40)
TINY = {"limit": 300, "population": 20, "patterns": 4, "distortions": 0, "jobs": 1}


def synchronous(test):
    return wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def session(self):
        return self.app.session

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def panel(self, selector):
        """The lines inside a panel's frame."""
        x, y, width, height = self.app.screen.query_one(selector).content_region
        return [line[x : x + width] for line in self.lines[y : y + height]]

    def painted(self, selector, colour):
        """The number of half characters inside a panel's frame that have a colour."""
        x, y, width, height = self.app.screen.query_one(selector).content_region
        strips = self.app.screen._compositor.render_strips()[y : y + height]
        return sum(
            len(text) * sum(half.name == colour for half in (style.color, style.bgcolor))
            for strip in strips
            for text, style, _ in strip.crop(x, x + width)
            if set(text) <= set("▀█")
        )

    async def press(self, *keys):
        """As Pilot.press, but without its wait for the whole process to fall idle."""
        for key in keys:
            if len(key) > 1:
                self.app.simulate_key(key)
                await self.settle()
            else:
                await self.type(key)

    async def type(self, text):
        for character in text:
            self.app.post_message(events.Key(_character_to_key(character), character))
        await self.settle()

    async def settle(self):
        """Let a key's messages, and those that they cause, be handled, however slow the machine."""
        for _ in range(8):
            if self.app.is_open:
                await self.pilot.pause(0.001)

    async def sees(self, pattern, patience=90):
        """Wait until the screen shows some text, and return the match."""
        return await self.until(lambda: re.search(pattern, self.text), patience)

    async def until(self, condition, patience=90):
        deadline = time.monotonic() + patience
        while not (outcome := condition()):
            assert time.monotonic() < deadline and self.app.is_running, f"\n{self.text}"
            await asyncio.sleep(0.03)
        return outcome

    async def click(self, text):
        await self.sees(re.escape(text))
        y = next(y for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(self.lines[y].index(text), y))


@asynccontextmanager
async def exploring(session, size=LARGE, **options):
    app = Explorer(session, **options)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            yield User(pilot)
            # Ends as for a user. By itself, run_test removes the screens with work under way.
            app.call_later(app.exit)
            async with asyncio.timeout(90):
                while app.is_running:
                    await asyncio.sleep(0.005)
    finally:
        if app.session:
            app.session.close(stop=True)


def opened(run, size=LARGE, **options):
    return exploring(Session.attach(RunFolder.open(run)), size, **options)


def started(size=LARGE, **settings):
    return exploring(Session.start(EvolveSettings.checked(TINY | settings)), size)
