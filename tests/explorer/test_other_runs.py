"""A selection on a table, and the list of runs."""

import re
import shutil

import numpy as np

from pixrex import load_model
from pixrex.matching.scans import Pattern
from pixrex.runs.process.runner import start_run
from pixrex.runs.store.folder import BATCH_LOCK
from pixrex.settings.evolve import EvolveSettings
from tests.explorer.driving import SMALL, TINY, exploring, opened, synchronous
from tests.runs.samples import CONTROL_LABELS, ESCAPED_LABELS


@synchronous
async def test_a_size_of_the_front_is_chosen_and_saved(wine, tmp_path):
    point = wine.result().findings.front[1]
    names = [wine.setup().names[index] for index in point.selected_indices]
    async with opened(wine.path) as user:
        await user.sees(r"\[/bold\] ")
        await user.press("down", "down")
        await user.sees(f"Kept: {point.size} of 13")
        assert {line.split()[0] for line in user.panel("#mask") if "1.00" in line} == set(names)
        await user.press("enter")
        await user.sees("Save the model of size")
        user.app.screen.query_one("Input").value = str(tmp_path / "small")
        await user.press("enter")
        await user.sees("finished: .* small")
    assert load_model(tmp_path / "small").get_feature_names_out() == names


@synchronous
async def test_results_of_a_table_keep_labels_as_text(wine):
    async with opened(wine.path, SMALL) as user:
        await user.press("3")
        await user.sees("These rows are not images")
        await user.press("6")
        await user.sees(r"(?s)\[/\] .*\[red\] ")
        await user.press("w")
        await user.sees(r"Read as \[")


@synchronous
async def test_large_images_are_thinned_until_zoomed_and_then_panned(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    images = np.zeros((12, 8, 100), np.uint8)
    images[::2, :, -4:] = 255  # the first class has ink at its right edge
    np.savez(tmp_path / "wide.npz", x=images, y=np.arange(12) % 2)
    values = TINY | {"data": str(tmp_path / "wide.npz"), "generations": 1, "straighten": False}
    result = start_run(
        EvolveSettings.checked(values | {"baselines": False, "group_copies": False}),
        tmp_path / "run",
    ).as_json()
    async with opened(result["run"], SMALL) as user:
        user.session.chosen = Pattern("1+", "rows")
        await user.press("3")
        await user.sees("(?s)8 matches.*1:2, z zooms")
        assert user.panel("#gallery")[1][:50] == " " * 48 + "██"
        await user.press("z")
        await user.until(lambda: set(user.panel("#gallery")[1][:-1]) == set("· "))
        await user.press(*["shift+right"] * 6)
        await user.until(lambda: user.panel("#gallery")[1][:-1].endswith("· " + "██" * 4))


@synchronous
async def test_runs_are_listed_compared_and_opened(shelf, finished, wine):
    async with exploring(None, SMALL, runs_folder=str(shelf)) as user:
        shares = "{validation_accuracy:.2%} +{test_accuracy:.2%}".format(
            **finished.result().as_json()
        )
        await user.sees(f"regexes +digits +finished +12/12 +{shares}")
        await user.press("1")
        await user.sees("Open a run or some data first")
        await user.press("c", "down", "c")
        await user.sees("A: .* B: ")
        accuracies = re.search(r"test accuracy +(\S+) +(\S+)", user.text).groups()
        assert set(accuracies) == {f"{run.result().test_accuracy:.2%}" for run in (finished, wine)}
        await user.press("escape", "enter")
        await user.sees("Generation (12 of 12|5 of 5)")

        await user.press("7", "o")
        await user.type("nowhere")
        await user.press("enter")
        await user.sees("nowhere is not a file")
        user.app.screen.query_one("Input").value = str(wine.path)
        await user.press("enter")
        await user.sees("Kept: ")


@synchronous
async def test_the_runs_of_a_sweep_are_told_apart_at_80_columns(wine, tmp_path):
    names = [f"max_features=24,neighbours=3,seed={seed}" for seed in (0, 1)]
    for name in names:
        shutil.copytree(wine.path, tmp_path / name)
    async with exploring(None, SMALL, runs_folder=str(tmp_path)) as user:
        for name in names:
            await user.sees(f"{name} .*finished")


@synchronous
async def test_extending_says_that_a_run_would_leave_its_sweep(wine, tmp_path):
    (tmp_path / BATCH_LOCK).touch()
    async with opened(shutil.copytree(wine.path, tmp_path / "seed=0"), SMALL) as user:
        await user.sees("Generation 5 of 5")
        await user.press("E")
        await user.sees("Leave its sweep or study, and go on")


@synchronous
async def test_control_characters_are_shown_as_text(control_run, monkeypatch):
    monkeypatch.chdir(control_run.path.parent)
    async with opened(control_run.path) as user:
        await user.until(lambda: user.session.model)
        for key, text in [
            ("1", r"run\x1b[2J"),
            ("2", r"\x1b[2J.csv"),
            ("3", ESCAPED_LABELS[1]),
            ("6", ESCAPED_LABELS[0]),
            ("7", "Your runs"),
            ("o", r"▸ run\x1b[2J"),
        ]:
            await user.press(key)
            await user.sees(re.escape(text), patience=20)
            assert "".join(user.lines).isprintable()
        user.app.notify(f"[b]{CONTROL_LABELS[0]}")
        await user.sees(re.escape(f"[b]{ESCAPED_LABELS[0]}"), patience=20)
