"""Each tab on a finished run. What it shows is checked against `re` and the run's files."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

from pixrex import load_model
from pixrex.runs.process.runner import resume_run
from pixrex.runs.store.folder import PREDICTIONS, RunFolder
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import read_toml, with_preset
from pixrex_app.explorer.palette import commands
from pixrex_app.explorer.tabs import TABS
from pixrex_app.explorer.tabs.base import tab_class
from tests.explorer.driving import SMALL, opened, synchronous


def rows_of(image, threshold=8):
    return ["".join("01"[int(value > threshold)] for value in row) for row in image]


def first_of_class(folder, label):
    train = folder.split().train
    return train.images[train.labels == label][0]


@synchronous
async def test_evolve_shows_the_bank_the_population_and_the_islands(finished):
    result, last = finished.result().as_json(), finished.history.snapshot(12)
    async with opened(finished.path) as user:
        await user.sees(r"\d matches")
        for text in ("Generation 12 of 12", "─ pixels", f"best {last.statistics.best:.3f}"):
            assert text in user.text
        shown = [line.split()[0] for line in user.panel("#bank")[1:5]]
        assert shown == [pattern["regex"] for pattern in result["patterns"]]

        await user.press("down", "down")
        await user.sees(f"─ {re.escape(shown[1])} (along|down) each")

        place, child = next(
            pair for pair in enumerate(user.session.members) if len(pair[1].parents) == 2
        )
        await user.press("tab", *["down"] * (place + 1))
        await user.sees("mother")
        lineage = "\n".join(user.panel("#lineage")).replace("│", "")
        assert all(f"ther  {''.join(genes)}@" in lineage for genes, *_ in child.parents)

        await user.press("v")
        await user.sees("Island 1 .* Island 2 ")

        chosen = user.session.chosen
        await user.press("4")
        await user.sees(rf"(?s)┃{re.escape(chosen.regex)} .*scan ◂ {chosen.scan} ▸")


@synchronous
async def test_scrubbing_and_replaying(finished):
    async with opened(finished.path) as user:
        await user.press("left", "left")
        await user.sees("Generation 10 of 12.*looking back")
        assert f"best {finished.history.snapshot(10).statistics.best:.3f}" in user.text
        await user.pilot.click("#fitness", offset=(8, 3))
        await user.sees("Generation [01] of 12")
        await user.press("right", "home")
        await user.sees("(?s)Generation 0 of 12.*Drawn at random")
        await user.press("end", "+", "+", "space")
        await user.sees("Generation [1-9] of 12.*replaying")
        await user.sees("Generation 12 of 12.*finished")


@synchronous
async def test_digits_shows_the_training_images_as_strings(finished):
    async with opened(finished.path) as user:
        await user.click("Digits")
        await user.sees("1 of 300 training")
        await user.press("c", "c", "c", "c", "T", "T")
        await user.sees("class ◂ 3 ▸  ink above ◂ 6 ▸")
        user.session.chosen = user.session.pattern._replace(regex="10+1", scan="rows")
        await user.press("b")
        rows = rows_of(first_of_class(finished, 3), threshold=6)
        expected = [re.sub("10+1", r"[\g<0>]", row) for row in rows]
        await user.until(lambda: [each.strip() for each in user.panel("#scanned")[1:9]] == expected)
        assert [line[:16:2] for line in user.panel("#gallery")[1:9]] == rows

        train = finished.split().train
        threes = [rows_of(image, 6) for image in train.images[train.labels == 3]]
        mean = np.mean([sum(len(re.findall("10+1", row)) for row in each) for each in threes])
        await user.press("v")
        await user.sees(f"3 {mean:.1f} each")
        await user.press("v")
        await user.sees(f"2. {re.escape(finished.result().findings.patterns[1].regex)} ")


@synchronous
async def test_mistakes_are_the_test_rows_that_the_model_got_wrong(finished):
    truth, predicted = finished.split().test.labels, finished.predictions()
    wrong = np.flatnonzero(truth != predicted)
    async with opened(finished.path, SMALL) as user:
        await user.until(lambda: user.session.model)
        await user.press("3", "m", "end")
        await user.sees(f"{len(wrong)} of {len(wrong)} test")
        await user.press("enter")
        await user.sees(f"Read as {predicted[wrong[-1]]}, .* Its label is {truth[wrong[-1]]}")


@synchronous
async def test_hidden_tabs_follow_a_run_that_is_extended(finished, tmp_path):
    folder, truth = (
        RunFolder(shutil.copytree(finished.path, tmp_path / "run")),
        finished.split().test.labels,
    )
    np.save(folder.path / PREDICTIONS, np.full_like(truth, 7))  # unlike the next model's
    async with opened(folder.path, SMALL) as user:
        await user.press("6")
        await user.sees(r"\d read as 7 \(6\d\)")
        await user.press("3", "m")
        await user.sees(f"1 of {np.sum(truth != 7)} test")
        await user.press("1")
        resume_run(folder, 13)
        predicted = folder.predictions()
        await user.until(lambda: np.array_equal(user.session.predictions, predicted))
        await user.press("3")
        await user.sees(f"1 of {np.sum(truth != predicted)} test")
        await user.press("6")
        await user.sees(rf"0 +{np.sum((truth == 0) & (predicted == 0))} ")


@synchronous
async def test_playground_counts_on_training_rows_and_points_at_errors(finished):
    split = finished.split()
    zeros = split.train.images[(split.train.labels == 0) & ~split.validation]
    mean = np.mean([sum(len(re.findall("10+10", row)) for row in rows_of(one)) for one in zeros])
    async with opened(finished.path) as user:
        await user.press("4")
        await user.sees("fitness 0")
        await user.type("0")
        await user.sees("ink, 1 or more blank, ink, blank")
        await user.sees(rf"│0 [━╸ ]+ {mean:.1f}")
        await user.press("ctrl+s")
        await user.sees("scan ◂ columns ▸")
        await user.type("(?=1)")
        await user.sees("look-ahead is not supported")
        assert user.panel("#reading")[0].index("^") == len("10+10")
        await user.press(*["backspace"] * 5, "ctrl+n")
        await user.sees("The search is not running")


@synchronous
async def test_results_open_a_cell_and_classify_a_drawing(finished):
    result, truth, predicted = (
        finished.result().as_json(),
        finished.split().test.labels,
        finished.predictions(),
    )
    async with opened(finished.path, (120, 36)) as user:
        await user.press("6")
        await user.sees(r"Read as \d, ahead of")
        assert re.search(f"4 evolved patterns +{result['test_accuracy']:.1%}", user.text)
        assert re.search(f"raw pixels +{result['baseline_accuracy']:.1%}", user.text)
        await user.pilot.click("#confusion", offset=(4, 2))
        await user.sees(rf"0 read as 0 \({np.sum((truth == 0) & (predicted == 0))}\)")

        await user.press("d", "space", *["right"] * 5, *["left"] * 9, *["right"] * 9)
        await user.press(*["down", "down", "left"] * 6)
        ink = np.array(user.app.screen.query_one("#canvas").ink)
        picture = Image.fromarray(np.pad(~ink, 2, constant_values=True)).resize((132, 132))
        await user.sees(f"Read as  {load_model(finished.path).predict(picture)[0]} ")
        await user.press("c")
        await user.sees("Drag with the mouse")
        await user.pilot.mouse_down("#canvas", offset=(11, 2))
        await user.pilot.hover("#canvas", offset=(11, 15))
        await user.pilot.mouse_up("#canvas", offset=(11, 15))
        await user.sees(r"Read as  \d ")
        assert user.painted("#canvas", user.app.appearance.palette.paints.ink) == 4 * 13


@synchronous
async def test_edits_are_checked_and_saved(finished, tmp_path):
    async with opened(finished.path, SMALL) as user:
        await user.press("2", "enter", "1")
        await user.sees("Error: population cannot")
        await user.press("enter", "2", "enter")
        await user.sees(r"(?s)1 edited.*--population 12")

        taken, path = tmp_path / "taken.toml", tmp_path / "mine.toml"
        taken.write_text("precious")
        await user.press("w")
        for each in (taken, "~nobody-at-all/mine.toml", path):
            user.app.screen.query_one("Input").value = str(each)
            await user.press("enter")
        await user.sees("Saved")
        assert taken.read_text() == "precious"
        assert with_preset(EvolveSettings, read_toml(path)) == finished.settings().changed(
            population=12
        )

        await user.press("p", "b", "c")
        await user.until(lambda: "--genome tokens" in user.app.clipboard)


@synchronous
async def test_help_and_palette(finished):
    async with opened(finished.path, SMALL) as user:
        await user.press("?")
        await user.sees("(?s)1 is ink, 0 is blank.*A population of regexes")
        await user.press("escape")
        titles = [command.title for command in commands(user.app)]
        assert all(any(title.startswith(f"{tab.title()}: ") for title in titles) for tab in TABS)
        await user.until(lambda: user.session.overlay)
        await user.press("ctrl+p")
        await user.type("only the next class")
        await user.sees("Digits: Show only the next class")
        await user.press("enter")
        await user.sees("class ◂ 0 ▸")


@synchronous
async def test_a_hidden_tab_takes_the_present_theme(finished):
    def colours():
        return [segment.style.bgcolor for segment in user.app.screen._compositor.render_strips()[0]]

    async with opened(finished.path, SMALL, theme="dark") as user:
        await user.sees("Generation")
        dark = colours()
        await user.press("ctrl+t")
        await user.until(lambda: colours() != dark)
        await user.press("7", "ctrl+t", "ctrl+t", "1")
        await user.until(lambda: "Validation" in user.text and colours() == dark, patience=10)


@pytest.mark.parametrize("size", [SMALL, (20, 6)])
@synchronous
async def test_ascii_without_colour_on_every_tab(finished, monkeypatch, size):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(finished.path, size, ascii=True) as user:
        await user.until(lambda: user.session.model)
        for number, name in enumerate(TABS, 1):
            await user.press(f"f{number}")
            await user.until(
                lambda name=name: user.app.screen.name == name and "Evolve" in user.text
            )
            strips = user.app.screen._compositor.render_strips()
            styles = {segment.style for strip in strips for segment in strip if segment.style}
            assert user.text.isascii()
            assert all(c is None or c.is_default for s in styles for c in (s.color, s.bgcolor))


@synchronous
async def test_help_and_quit_stay_in_view_on_a_small_terminal(finished):
    async with opened(finished.path, SMALL) as user:
        for number, name in enumerate(TABS, 1):
            await user.press(f"f{number}")
            await user.until(lambda name=name: isinstance(user.app.screen, tab_class(name)))
            if name == "playground":
                await user.sees("To bank")
                await user.press("escape")
            await user.sees(r"\? Help .*q Quit *$", patience=5)
