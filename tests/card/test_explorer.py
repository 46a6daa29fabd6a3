"""Runs of rules in the explorer. What it shows is checked against `re` and the run's files."""

import re

from pixrex import load_model
from pixrex_app.explorer.tabs import TABS
from tests.explorer.driving import SMALL, opened, synchronous
from tests.rules.oracles import re_answer


@synchronous
async def test_every_tab_shows_a_finished_card(rule_run):
    model = load_model(rule_run.path)
    card = model.card()
    async with opened(rule_run.path, SMALL) as user:
        await user.sees(" (yes|no) ")
        listed = [line[1:].split()[1] for line in user.panel("#bank")[1:5]]
        assert listed == [rule.regex for rule in card.rules]
        await user.press("c")
        await user.sees("esc closes")
        table = model.describe().split("\n\n")[0].split("\n")
        assert [line.rstrip() for line in user.lines[: len(table)]] == table

        await user.press("escape", "3", "p")
        rule, overlay = user.session.pattern, user.session.overlay
        await user.sees(re.escape(f"{rule.box}"))
        shown = re.findall(r"  (yes|no)\b", "\n".join(user.panel("#gallery")))
        images = card.prepare(overlay.split.train.images[overlay.order[: len(shown)]])
        assert shown == [("no", "yes")[re_answer(rule, image)] for image in images] != []
        await user.press("v")
        await user.sees(r"\d+%.* \d+%")

        await user.press("6")
        await user.until(lambda: user.session.model)
        await user.press("w")
        await user.sees(r"(?s)Read as .* point.*total")
        await user.press("escape")
        for number, name in enumerate(TABS, 1):
            await user.press(f"f{number}")
            assert user.app.screen.name == name


@synchronous
async def test_a_typed_rule_is_read_aloud_or_refused(rule_run):
    async with opened(rule_run.path, SMALL) as user:
        await user.until(lambda: user.session.overlay)
        await user.press("4", "ctrl+u")
        await user.type("1{3}@rows:3-9,0-5")
        await user.sees("needs a box inside the 6x6 image")
        await user.press("ctrl+u")
        await user.type("1{3}@rows:3-5,0-5")
        await user.sees(r"(?s)a stroke at least 3 wide along the bottom.*\d%")


@synchronous
async def test_the_box_is_moved_resized_and_dragged(rule_run):
    async with opened(rule_run.path, SMALL) as user:
        await user.until(lambda: user.session.overlay)
        await user.press("4", "ctrl+u")
        await user.type("11@rows:1-2,1-3")
        await user.press("escape", "up", "up", "right", "shift+down", *["shift+left"] * 3)
        await user.sees("rows 0-2 columns 2-3")  # at the image's edge, and as narrow as 11 allows
        assert user.app.screen.query_one("Input").value == "11"

        images = user.app.screen.query_one("#tried")
        width, height = images.look.size((6, 6))
        await user.pilot.mouse_down("#tried", offset=(1 + images.margin, 1))
        await user.pilot.hover("#tried", offset=(images.margin + width, height))
        await user.pilot.mouse_up("#tried", offset=(images.margin + width, height))
        await user.sees("rows 0-5 columns 0-5")
        assert str(user.session.chosen.box) == "0-5,0-5"


@synchronous
async def test_a_drawing_s_points_add_up(rule_run):
    async with opened(rule_run.path, SMALL) as user:
        await user.until(lambda: user.session.model and user.session.overlay)
        await user.press("6", "d", "space", *["down"] * 4)
        (label,) = (await user.sees(r"Read as  (\S+) ")).groups()
        lines = "\n".join(user.panel("#verdict"))
        total = re.search(rf" {re.escape(label)} +(-?\d+) ━", lines)[1]
        assert sum(map(int, re.findall(r"([+-]\d+) (?:rule|to start)", lines))) == int(total)
