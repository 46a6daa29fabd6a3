"""Command-line flags, made from the declarations of the settings."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import click

from pixrex.settings.common import RunSettings
from pixrex.settings.declaration import Setting
from pixrex.settings.evolve import EvolveSettings
from pixrex.settings.kinds import Settings, read_toml, refuse_unused, with_preset
from pixrex.settings.rules import RuleSettings

Function = TypeVar("Function", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
out_option = click.option(
    "--out", metavar="RUN", help="The run's folder, which must be new or empty."
)

_METAVARS = {"integer": "N", "number": "X", "string": "TEXT"}


class SettingOption(click.Option):
    """A flag whose text the settings check, so that errors give the valid range."""

    def __init__(self, flags: list[str], setting: Setting) -> None:
        self.heading = setting.group
        default = setting.default
        shown = " ".join(map(str, default)) if setting.repeated else default
        notes = [", ".join(setting.choices), "repeatable" * setting.repeated]
        notes.append("" if shown in (None, "") else f"default: {str(shown).lower()}")
        note = "; ".join(filter(None, notes))
        is_switch = setting.type == "boolean"
        super().__init__(
            [f"{flags[0]}/--no-{flags[0][2:]}" if is_switch else flags[0], setting.name],
            default=None,
            multiple=setting.repeated,
            metavar=None if is_switch else "NAME" if setting.choices else _METAVARS[setting.type],
            help=f"{setting.help} [{note}]" if note else setting.help,
        )


class SettingsCommand(click.Command):
    """A command whose help lists its flags under the headings of their settings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        headings = {option: getattr(option, "heading", "Options") for option in options}
        order = ["Options", *headings.values()]
        options.sort(key=lambda option: order.index(headings[option]))
        for heading, group in groupby(options, key=headings.__getitem__):
            with formatter.section(heading):
                formatter.write_dl(
                    [row for option in group if (row := option.get_help_record(ctx))]
                )


def setting_options(settings: Iterable[Setting]) -> Callable[[Function], Function]:
    """Add a flag for each setting but `data`, which is an argument."""

    def decorate(function: Function) -> Function:
        for setting in reversed([setting for setting in settings if setting.name != "data"]):
            function = click.option(setting.flag, cls=SettingOption, setting=setting)(function)
        return function

    return decorate


def run_options(kind: type[RunSettings]) -> Callable[[Function], Function]:
    """Add DATA, --preset, --config and a flag for each setting. `settings_from` reads them."""

    def decorate(function: Function) -> Function:
        decorators = [
            click.argument("data", required=False),
            click.option("--preset", metavar="NAME", help=f"One of {', '.join(kind.presets)}."),
            click.option("--config", type=Path, metavar="FILE", help="Settings in a TOML file."),
            setting_options(_flags_of(kind)),
        ]
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _flags_of(kind: type[RunSettings]) -> list[Setting]:
    """The flags of `pixrex evolve` include those that go with --rules."""
    own = kind.declarations()
    with_rules = RuleSettings.declarations() if kind is EvolveSettings else {}
    extra = [each for name, each in with_rules.items() if name not in own]
    unset = (replace(each, default=None) if each.name == "rules" else each for each in extra)
    return [*own.values(), *unset]


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were typed. An empty value unsets a setting."""
    typed = {name: value for name, value in flags.items() if value not in (None, ())}
    return {
        name: None if value in ("", ("",)) and name != "data" else value
        for name, value in typed.items()
    }


def settings_from(kind: type[Settings], flags: dict[str, Any]) -> Settings:
    """Flags override the file, which overrides the preset."""
    values = given(flags)
    config = values.pop("config", None)
    values = (read_toml(config) if config else {}) | values
    settings = with_preset(kind, values)
    refuse_unused([name for name in values if values[name] not in (None, "")], [settings])
    return settings
