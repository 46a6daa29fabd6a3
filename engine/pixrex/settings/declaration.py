"""How a setting is declared, and how interfaces read the declarations."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pixrex.errors import SettingsError


def about(
    group: str, text: str, *, live: bool = False, form: str = "", flag: str = "", **limits: Any
) -> Any:
    """Annotate a setting.

    `live` settings may change mid-run. `form` words the valid values where the type cannot, and
    `flag` names the command-line flag where it differs from the setting.
    """
    extra: dict[str, Any] = {"group": group, "live": live, "form": form, "flag": flag}
    return Field(description=text, json_schema_extra=extra, **limits)


@dataclass(frozen=True)
class Setting:
    """One declaration, as flags, forms and the reference page need it."""

    name: str
    flag: str
    group: str
    help: str
    default: Any
    live: bool
    type: str  # of one value, in JSON Schema's words: integer, number, boolean or string
    repeated: bool
    choices: tuple[str, ...]
    valid: str  # "a whole number from 2 to 100,000"


class Declared(BaseModel):
    """Immutable settings whose errors are written for users."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def declarations(cls) -> Mapping[str, Setting]:
        """Every setting by name, in the order declared."""
        return _read_declarations(cls)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Build settings from values or their text forms, or raise SettingsError."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SettingsError(cls._explain(error.errors()[0], values)) from None

    def changed(self, **values: Any) -> Self:
        """A checked copy with some values replaced."""
        return self.checked(dict(self) | values)

    def non_defaults(self) -> dict[str, Any]:
        """The values that differ from their defaults, as JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @classmethod
    def _explain(cls, fault: Mapping[str, Any], values: Mapping[str, Any]) -> str:
        if not fault["loc"]:
            return str(fault["ctx"]["error"])
        name = str(fault["loc"][0])
        if setting := cls.declarations().get(name):
            return f"{name} cannot be {values[name]!r}. It must be {setting.valid}."
        guesses = get_close_matches(name, cls.declarations(), n=1)
        hint = f" Did you mean {guesses[0]}?" if guesses else ""
        return f"There is no setting named {name}.{hint}"


@cache
def _read_declarations(model: type[Declared]) -> dict[str, Setting]:
    settings = {}
    for name, schema in model.model_json_schema()["properties"].items():
        value = schema.get("anyOf", [schema])[0]
        repeated = value.get("type") == "array" and "items" in value
        item = value["items"] if repeated else value
        valid = schema["form"] or _describe(item)
        settings[name] = Setting(
            name=name,
            flag="--" + (schema["flag"] or name.replace("_", "-")),
            group=schema["group"],
            help=schema["description"],
            default=model.model_fields[name].default,
            live=schema["live"],
            type="string" if schema["form"] else item["type"],
            repeated=repeated,
            choices=tuple(item.get("enum", ())),
            valid=f"a list, each {valid}" if repeated else valid,
        )
    return settings


def _describe(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    nouns = {"integer": "a whole number", "number": "a number", "boolean": "true or false"}
    noun = nouns.get(schema["type"], "text")
    if "minimum" in schema and "maximum" in schema:
        return f"{noun} from {schema['minimum']:,.12g} to {schema['maximum']:,.12g}"
    bounds = {"minimum": "of at least", "exclusiveMinimum": "above", "maximum": "at most"}
    limits = [f"{words} {schema[key]:,.12g}" for key, words in bounds.items() if key in schema]
    return f"{noun} {' and '.join(limits)}".strip()
