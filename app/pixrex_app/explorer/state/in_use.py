"""What stands in for a setting that is left unset."""

from contextlib import suppress
from typing import Any

from pixrex.data.normalizer import ImageNormalizer
from pixrex.data.splits import Split
from pixrex.errors import PixrexError
from pixrex.parallel import count_jobs
from pixrex.runs.following import Follower
from pixrex.settings.declaration import Setting
from pixrex.settings.own_code import OWN_CODE
from pixrex_app.explorer.state.draft import as_typed
from pixrex_app.views.kinds import AnyRunView

_FIXED_MEANINGS = {
    **dict.fromkeys(OWN_CODE, "built in"),
    **dict.fromkeys(("label", "labels", "label_regex", "test_labels"), "from the data"),
    **dict.fromkeys(("time_limit", "stagnation", "max_features"), "no limit"),
    "limit": "all rows",
    "scheduler": "this machine",
    "size": "the best",
    "row_generations": "all rows at once",
}


def when_unset(setting: Setting) -> str:
    """In words, for when no run has chosen a value: the end of the setting's help, if that says."""
    _, _, rule = setting.help.partition("Unset: ")
    return rule.removesuffix(".") or _FIXED_MEANINGS.get(setting.name, "none")


def values_in_use(run: Follower, view: AnyRunView) -> dict[str, str]:
    """By setting, as they would be typed: what the run has read from its data, or chosen."""
    values = _read_from(run.split) if run.split else {}
    if run.latest:
        values |= {"generations": run.latest.planned, "patterns": len(view.bank) or None}
    with suppress(PixrexError):  # the run itself reports a damaged file, or a bad $PIXREX_JOBS
        values |= run.folder.choices()
        values["jobs"] = count_jobs(None)
    return {name: as_typed(value) for name, value in values.items() if value not in (None, [])}


def _read_from(split: Split) -> dict[str, Any]:
    schema = split.train.schema
    values: dict[str, Any] = {
        role: [column.name for column in schema.side_columns if column.role == role]
        for role in ("label", "id", "groups")
    }
    values["groups"] = values["groups"] or ("none" if split.train.groups is None else "as found")
    values["test"] = f"{len(split.test):,} rows held out"
    values["limit"] = f"all {len(split.train):,} rows"
    values["shape"] = "{}x{}".format(*schema.shape) if schema.shape else "not images"
    values["label_regex"] = schema.label_regex
    normalizer = schema.normalizer
    if isinstance(normalizer, ImageNormalizer) and normalizer.scope == "all":
        return values | {"crop": normalizer.box is not None, "polarity": normalizer.polarity}
    return values | {"crop": False, "polarity": "keep"}
