import shlex
import tomllib

import pytest

from pixrex.errors import SettingsError
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import KINDS, as_command, as_toml, read_toml, untimed, with_preset
from pixrex.settings.schedule import Change
from pixrex_app.cli import pixrex
from pixrex_app.cli.options import settings_from
from scripts.settings_reference import PAGE, reference

UNUSUAL = {
    "data": "my data's.csv",
    "label": "-1 é",
    "shape": "4x9",
    "stratify": False,
    "time_limit": 1e-05,
    "jobs": -1,
    "schedule": ["3:mutation_rate=0.25", "3:time_limit=", "9:finish=time limit"],
}
EXAMPLES = [
    *((name, {"preset": preset}) for name, kind in KINDS.items() for preset in kind.presets),
    ("evolve", UNUSUAL | {"thresholds": [-0.5, 1 / 3], "baselines": False}),
    ("select", UNUSUAL | {"keep": ["a,b", "3"], "weights": 4, "validation_share": 0.15}),
]


def typed(command, *words):
    flags = pixrex.get_command(None, command).make_context(command, list(words)).params
    del flags["out"], flags["as_json"]
    return settings_from(KINDS[command], flags)


@pytest.mark.parametrize(("kind", "values"), EXAMPLES)
def test_a_command_a_file_and_json_give_back_the_settings(kind, values):
    settings = with_preset(KINDS[kind], values)
    assert typed(*shlex.split(as_command(settings))[1:]) == settings
    assert with_preset(KINDS[kind], tomllib.loads(as_toml(settings))) == settings
    assert KINDS[kind].checked(settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_setting_that_can_be_unset_is_unset_by_default(kind):
    """TOML has no null, so a file could not say otherwise."""
    for name, setting in kind.declarations().items():
        if setting.default is not None:
            with pytest.raises(SettingsError, match=f"{name} cannot be None"):
                kind.checked({name: None})


def test_flags_override_the_file_and_the_file_the_preset(tmp_path):
    (tmp_path / "run.toml").write_text('preset = "blog"\npopulation = 20\nseed = 4\ngrid = 2')
    flags = ["--seed", "5", "--grid", "", "--threshold", ""]
    settings = typed("evolve", "--config", str(tmp_path / "run.toml"), *flags)
    assert (settings.genome, settings.population, settings.seed) == ("tokens", 20, 5)
    assert (settings.grid, settings.thresholds) == (None, ())


def test_a_file_as_people_write_it(tmp_path):
    (tmp_path / "glyphs.csv").touch()
    lines = ['data = "glyphs.csv"', "time-limit = 3", "threshold = 8", 'scan = "rows"', "label = 1"]
    lines += ["shape = [4, 9]", 'at = "2:mutation-rate = 0.5"']
    (tmp_path / "run.toml").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    assert with_preset(EvolveSettings, read_toml(tmp_path / "run.toml")).non_defaults() == {
        "data": str(tmp_path / "glyphs.csv"),
        "time_limit": 3,
        "thresholds": [8],
        "scans": ["rows"],
        "label": "1",
        "shape": "4x9",
        "schedule": ["2:mutation_rate=0.5"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"populaton = 5", "no setting named populaton. Did you mean population?"),
        (b"population = 2.5", "a whole number from 2 to 100,000"),
        (b"scans = ['spiral']", "each one of rows, columns"),
        (b"islands = 8\npopulation = 10", "population of at least 16"),
        (b"at = ['5:seed=1']", "seed cannot change mid-run"),
        (b"at = ['5:mutation_rate=2']", "a number from 0 to 1"),
        (b"at = ['0:elite=1']", "start at generation 1"),
        (b"preset = 3", "preset cannot be 3"),
        (b"preset = blog", "not valid TOML.*line 1"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_the_cause(content, message, tmp_path):
    (tmp_path / "run.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        with_preset(EvolveSettings, read_toml(tmp_path / "run.toml"))


def test_changes_apply_by_generation_and_then_in_order():
    schedule = ["7:elite=5", "3:elite=3", "3:elite=4", "5:time_limit=9", "6:finish=time limit"]
    settings = EvolveSettings.checked({"elite": 1, "time_limit": 60, "schedule": schedule})
    assert [settings.at(generation).elite for generation in (2, 3, 6, 7)] == [1, 4, 4, 5]
    assert untimed(settings).at(9).time_limit is None
    assert untimed(settings).schedule[-1] == Change(6, "finish", "time limit")


def test_the_reference_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run scripts/settings_reference.py"


def test_an_empty_value_in_a_file_unsets_a_setting(tmp_path):
    (tmp_path / "run.toml").write_text('preset = "blog"\nlabel = ""\nthreshold = ""')
    settings = typed("evolve", "--config", str(tmp_path / "run.toml"))
    assert (settings.label, settings.thresholds) == (None, ())


@pytest.mark.parametrize(
    ("words", "need"),
    [
        ("evolve --tokens 12", "genome = tokens"),
        ("evolve --gene-rate 0.3", "genome = tokens"),
        ("evolve --at 3:gene_rate=0.3", "genome = tokens"),
        ("evolve --gamma auto", "classifier = svm"),
        ("select --migrants 3", "more than one island"),
        ("select --method sffs --elite 3", "method = ga"),
    ],
)
def test_a_setting_that_the_run_cannot_use_is_refused(words, need):
    with pytest.raises(SettingsError, match=f"has no effect without {need}"):
        typed(*words.split())


def test_a_setting_that_a_later_change_puts_to_use_is_taken():
    words = "evolve --parents roulette --tournament 5 --at 3:parents=tournament"
    assert typed(*words.split()).at(3).tournament == 5


def test_a_replay_leaves_out_what_a_preset_set_in_vain():
    settings = typed("evolve", "--preset", "blog", "--classifier", "knn")
    assert typed(*shlex.split(as_command(settings))[1:]) == settings.changed(gamma="scale")
