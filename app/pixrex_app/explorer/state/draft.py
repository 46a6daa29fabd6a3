"""Settings that are being edited."""

import shlex
from collections.abc import Callable
from typing import Any

from pixrex.errors import SettingsError
from pixrex.settings.common import COLUMN_SETTINGS, FILE_SETTINGS, DataSettings, RunSettings
from pixrex.settings.declaration import Setting
from pixrex.settings.kinds import with_preset
from pixrex_app.explorer.state.cycling import cycled

_SOURCE = (*FILE_SETTINGS, *COLUMN_SETTINGS, "label_regex", "shape", "limit", "seed")


class SettingsDraft:
    """Edits on top of some settings, which may themselves change meanwhile."""

    def __init__(self, base: Callable[[], RunSettings]) -> None:
        self.base = base
        self.edits: dict[str, Any] = {}

    @property
    def settings(self) -> RunSettings:
        return self.base().changed(**self.edits) if self.edits else self.base()

    def checked(self, setting: Setting, text: str) -> RunSettings:
        """The settings with one more value, as typed. Raises SettingsError if it is not valid."""
        return self.settings.changed(**{setting.name: _read(setting, text)})

    def edit(self, setting: Setting, text: str) -> None:
        self._become(self.checked(setting, text))

    def use_preset(self, name: str) -> None:
        """A preset in place of all settings but the source of the data."""
        current = self.settings
        self._become(with_preset(type(current), source_of(current) | {"preset": name}))

    def _become(self, settings: RunSettings) -> None:
        base = dict(self.base())
        self.edits = {name: value for name, value in settings if value != base[name]}


def source_of(settings: DataSettings) -> dict[str, Any]:
    """The settings that say which rows a run is on."""
    return {name: getattr(settings, name) for name in _SOURCE}


def texts(settings: RunSettings) -> dict[str, str]:
    """Each value as it would be typed; empty if it is unset."""
    return {name: as_typed(value) for name, value in settings.model_dump(mode="json").items()}


def nudged(setting: Setting, text: str, steps: int) -> str:
    """The next choice, or a number a little higher or lower."""
    if options := ("true", "false") if setting.type == "boolean" else setting.choices:
        return cycled((*options, "") if setting.default is None else options, text, steps)
    if setting.type == "string" or setting.repeated or not text:
        raise SettingsError(f"Press Enter to type a value for {setting.name}.")
    if setting.type == "integer":
        is_large = setting.name != "seed" and int(text) + steps > 50
        return str(int(text) + steps * (10 if is_large else 1))
    step = 0.005 if 0 < (setting.default or 0) < 0.05 else 0.05 if float(text) <= 1 else 1
    return f"{round(float(text) + steps * step, 6):g}"


def as_typed(value: Any) -> str:
    if isinstance(value, list):
        return shlex.join(map(as_typed, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _read(setting: Setting, text: str) -> Any:
    if not setting.repeated:
        return text or None
    # In a regex or a list of columns, a comma is part of the item.
    has_words = setting.type != "string" or setting.choices
    try:
        return shlex.split(text.replace(",", " ") if has_words else text)
    except ValueError as error:
        raise SettingsError(f"{setting.name} cannot be read: {error}.") from error
