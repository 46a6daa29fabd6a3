"""A table that names images of lines, and gives their texts."""

import re

from pixrex.errors import DataError
from pixrex.io.source import Request
from pixrex.io.tables.roles import Roles, named_column, side_role
from pixrex.io.tables.table import Column, Table
from pixrex.wording import listed

_TEXT_NAMES = re.compile(r"(.+ )?(text|label|reading|transcript(ion)?|truth|target)")


def line_roles(table: Table, request: Request, files: Column | None) -> Roles:
    """Texts seldom repeat, so they cannot be told from IDs by their values, as classes can."""
    if files is None:
        raise DataError(
            f"{table.name} names no image files. Lines take a table with a column of files, such "
            "as 001.png, and a column of their texts."
        )
    roles = Roles(table.trimmed)
    roles.assign(files, "id")
    for role, names in (("groups", [request.groups]), ("unused", [*request.drop, *request.id])):
        for name in filter(None, names):
            roles.assign(named_column(table, name), "groups" if role == "groups" else "unused")
    if request.labels:
        return roles
    if text := _text_column(table, roles.features, request):
        roles.assign(text, "label")
    for column in roles.features:
        if (side := side_role(column)) and side[0] in ("groups", "split"):
            roles.assign(column, *side)
    return roles


def _text_column(table: Table, columns: list[Column], request: Request) -> Column | None:
    if request.label:
        return named_column(table, request.label)
    found = [column for column in columns if column.is_named(_TEXT_NAMES)] or columns
    if len(found) == 1 or not request.wants_labels:
        return found[0] if len(found) == 1 else None
    if not found:
        raise DataError(f"{table.name} has no column of texts beside its files. Add one.")
    raise DataError(
        f"The texts of {table.name} could be in any of {listed(found, 100)}. "
        f"Say which with --label, e.g. --label {found[-1].argument}."
    )
