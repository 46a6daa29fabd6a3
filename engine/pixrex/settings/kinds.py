"""The kinds of run, and their settings from presets, TOML files and flags."""

import shlex
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import tomli_w

from pixrex.errors import SettingsError
from pixrex.settings.common import FILE_SETTINGS, RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.rules import RuleSettings
from pixrex.settings.select import SelectSettings

Settings = TypeVar("Settings", bound=RunSettings)

_TOML_SAMPLE = "Values are written as 0.5, true, 'text' or ['a', 'b'], with straight quotes."

KINDS: dict[str, type[RunSettings]] = {
    kind.kind: kind for kind in (EvolveSettings, RuleSettings, SelectSettings)
}


def settings_class(kind: str) -> type[RunSettings]:
    if kind not in KINDS:
        raise SettingsError(f"There is no kind of run named {kind!r}. Use {' or '.join(KINDS)}.")
    return KINDS[kind]


def kind_for(kind: type[Settings], values: Mapping[str, Any]) -> type[Settings]:
    """`pixrex evolve` makes a scorecard if it is given `rules`, with settings of its own."""
    if kind is not EvolveSettings:
        return kind
    has_rules = values.get("rules") not in (None, "")
    chosen, other = (RuleSettings, kind) if has_rules else (kind, RuleSettings)
    for name in by_declared_name(other, values).keys() & other.declarations().keys():
        if name != "rules" and name not in chosen.declarations():
            advice = "with rules. Leave it out" if has_rules else "without rules. Give --rules N"
            raise SettingsError(f"{name} has no effect {advice}.")
    return cast(type[Settings], chosen)


def command_of(settings: RunSettings) -> str:
    """The command that starts a run of these settings."""
    return EvolveSettings.kind if isinstance(settings, RuleSettings) else settings.kind


def with_preset(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Settings from values, on top of the preset that `values["preset"]` may name."""
    kind = kind_for(kind, values)
    own = by_declared_name(kind, values)
    if own.get("rules", 0) is None:
        del own["rules"]
    preset = own.pop("preset", "default")
    if not isinstance(preset, str) or preset not in kind.presets:
        raise SettingsError(f"preset cannot be {preset!r}. Use {' or '.join(kind.presets)}.")
    return kind.checked(kind.presets[preset] | own)


def refuse_unused(given: Iterable[str], runs: Sequence[RunSettings]) -> None:
    """Object to a setting, given by name or changed mid-run, that none of some runs can use."""
    names = by_declared_name(type(runs[0]), dict.fromkeys(given))
    changed = {change.name for run in runs for change in run.schedule}
    unused = [run.unused() for run in runs]
    for name in sorted(names.keys() | changed):
        if all(name in each for each in unused):
            raise SettingsError(
                f"{name} has no effect without {unused[0][name]}. Set that, or leave {name} out."
            )


def by_declared_name(kind: type[RunSettings], values: Mapping[str, Any]) -> dict[str, Any]:
    """Let a setting go by its flag's name, one value stand for a list of one, and "" for unset."""
    settings = kind.declarations()
    by_flag = {each.flag[2:].replace("-", "_"): name for name, each in settings.items()}
    own = {}
    for written, value in values.items():
        name = by_flag.get(written, written)
        if value == "" and name != "data":
            value = None
        if name in settings and settings[name].repeated and not isinstance(value, list | tuple):
            value = [] if value is None else [value]
        own[name] = value
    return own


def read_toml(path: Path) -> dict[str, Any]:
    """The values in a file. Names may have dashes, and data may be given relative to the file."""
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. {_TOML_SAMPLE}") from error
    values = {name.replace("-", "_"): value for name, value in written.items()}
    return data_beside(path, values)


def data_beside(path: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, with data that is named relative to a file given by its own path."""
    located = dict(values)
    for key in FILE_SETTINGS:
        name = values.get(key)
        if isinstance(name, str) and name not in ("", "digits") and (path.parent / name).exists():
            located[key] = str(path.parent / name)
    return located


def untimed(settings: Settings) -> Settings:
    """The settings without a time limit. One that fell is in the schedule, as a finish."""
    schedule = [change for change in settings.schedule if change.name != "time_limit"]
    return settings.changed(time_limit=None, schedule=schedule)


def as_toml(settings: RunSettings) -> str:
    """A file for `--config` that gives these settings."""
    return tomli_w.dumps(_effective(settings))


def as_command(settings: RunSettings) -> str:
    """The shell command that gives these settings, mid-run changes included."""
    values, declared = _effective(settings), settings.declarations()
    words = ["pixrex", command_of(settings), *([values.pop("data")] if "data" in values else [])]
    for name, value in values.items():
        flag = declared[name].flag
        if isinstance(value, bool):
            words.append(flag if value else flag.replace("--", "--no-"))
        else:
            for item in value if declared[name].repeated else [value]:
                words += [flag, "" if item is None else str(item)]
    return shlex.join(words)


def _effective(settings: RunSettings) -> dict[str, Any]:
    """What differs from the defaults and bears on the run. A preset may have set more."""
    unused = settings.unused()
    used = settings.changed(
        schedule=[each for each in settings.schedule if each.name not in unused]
    )
    return {name: value for name, value in used.non_defaults().items() if name not in unused}
