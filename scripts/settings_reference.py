"""Write docs/settings.md from the declarations: python scripts/settings_reference.py"""

from itertools import groupby
from pathlib import Path

from pixrex.settings.common import RunSettings
from pixrex.settings.declaration import Setting
from pixrex.settings.kinds import KINDS

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"

_COMMANDS = {"rules": "evolve --rules"}

INTRODUCTION = """\
# Settings

<!-- Written by scripts/settings_reference.py. Edit the declarations in engine/pixrex/settings/. -->

Each setting is a flag of `pixrex evolve` or `pixrex select`, and a key of a `--config` file. Flags
override the file, and the file overrides the preset. An empty value, as in `--generations ''`,
unsets a setting. A switch has an opposite, such as `--no-stratify`, and a list repeats its flag.

A setting marked *live* can change mid-run, from the explorer or with `--at GENERATION:NAME=VALUE`.

A file is TOML. A key is the setting's name or its flag, and data is found relative to the file:

```toml
preset = "blog"
seed = 3
thresholds = [4, 8, 12]
at = ["5:mutation_rate=0.5"]
```
"""


def reference() -> str:
    shared = list(RunSettings.declarations())
    sections = [INTRODUCTION, "## Every kind of run\n", *_tables(list(KINDS.values()), shared)]
    for name, kind in KINDS.items():
        own = [setting for setting in kind.declarations() if setting not in shared]
        actions = ", ".join(f"`{action}`" for action in kind.actions)
        sections += [
            f"## pixrex {_COMMANDS.get(name, name)}\n",
            f"Actions for `--at`: {actions}.\n",
        ]
        sections += [*_tables([kind], own), *_presets(kind)]
    return "\n".join(sections)


def _tables(kinds: list[type[RunSettings]], names: list[str]) -> list[str]:
    settings = [kinds[0].declarations()[name] for name in names]
    order = [setting.group for setting in settings]
    settings.sort(key=lambda setting: order.index(setting.group))
    head = "| setting | flag | default | values | meaning |\n| --- | --- | --- | --- | --- |\n"
    return [
        f"### {group}\n\n{head}{''.join(_row(setting, kinds) for setting in members)}"
        for group, members in groupby(settings, key=lambda setting: setting.group)
    ]


def _row(setting: Setting, kinds: list[type[RunSettings]]) -> str:
    defaults = {kind.kind: _written(kind.declarations()[setting.name].default) for kind in kinds}
    default = "; ".join(f"{kind}: {value}" for kind, value in defaults.items())
    cells = [
        f"`{setting.name}`{' *live*' * setting.live}",
        "`DATA`" if setting.name == "data" else f"`{setting.flag}`",
        default if len(set(defaults.values())) > 1 else defaults[kinds[0].kind],
        setting.valid,
        setting.help,
    ]
    return f"| {' | '.join(cells)} |\n"


def _presets(kind: type[RunSettings]) -> list[str]:
    rows = [
        f"| `{name}` | {', '.join(f'{key} = {_written(each)}' for key, each in values.items())} |\n"
        for name, values in kind.presets.items()
        if values
    ]
    return [f"### Presets\n\n| `--preset` | sets |\n| --- | --- |\n{''.join(rows)}"]


def _written(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_written, value)) or "unset"
    return "unset" if value is None else str(value).lower()


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
