"""The kinds of run, and their settings from presets, TOML files and flags."""

import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from pixrex.errors import SettingsError
from pixrex.settings.common import RunSettings
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.select import SelectSettings

Settings = TypeVar("Settings", bound=RunSettings)

KINDS: dict[str, type[RunSettings]] = {kind.kind: kind for kind in (EvolveSettings, SelectSettings)}


def settings_class(kind: str) -> type[RunSettings]:
    if kind not in KINDS:
        raise SettingsError(f"There is no kind of run named {kind!r}. Use {' or '.join(KINDS)}.")
    return KINDS[kind]


def with_preset(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Settings from values, on top of the preset that `values["preset"]` may name."""
    own = dict(values)
    preset = own.pop("preset", "default")
    if not isinstance(preset, str) or preset not in kind.presets:
        raise SettingsError(f"preset cannot be {preset!r}. Use {', '.join(kind.presets)}.")
    return kind.checked(kind.presets[preset] | own)


def read_toml(path: Path) -> dict[str, Any]:
    """The values in a file. Names may have dashes, and data may be given relative to the file."""
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in written.items()}
    for key in ("data", "test"):
        name = values.get(key)
        if isinstance(name, str) and name != "digits" and (path.parent / name).exists():
            values[key] = str(path.parent / name)
    return values


def as_toml(settings: RunSettings) -> str:
    """A file for `--config` that gives these settings."""
    return tomli_w.dumps(settings.non_defaults())


def as_command(settings: RunSettings) -> str:
    """The shell command that gives these settings, mid-run changes included."""
    values, declared = settings.non_defaults(), settings.declarations()
    words = ["pixrex", settings.kind, *([values.pop("data")] if "data" in values else [])]
    for name, value in values.items():
        flag = declared[name].flag
        if isinstance(value, bool):
            words.append(flag if value else flag.replace("--", "--no-"))
        else:
            for item in value if declared[name].repeated else [value]:
                words += [flag, "" if item is None else str(item)]
    return shlex.join(words)
