"""What each column of a table is: a feature, the label, an ID, the groups, or unused."""

import re
from dataclasses import dataclass, field

import numpy as np

from pixrex.data.dataset import square_shape
from pixrex.data.schema import InputSchema, Role, SideColumn, Size
from pixrex.errors import DataError
from pixrex.io.source import Request, find_columns, plain_name
from pixrex.io.tables.cells import Table
from pixrex.io.tables.label_column import (
    LABEL_NAMES,
    choose_label,
    has_fractions,
    holds_words,
    in_series,
)
from pixrex.wording import counted, listed

_ID_NAMES = re.compile(
    r"(.+ )?(id|uuid)|(row|sample|image)(id| ?(no|nr|num|number|index))|unnamed 0( \d+)?|level 0"
    r"|file ?(name|path)?|path"
)
# These name an ID only if no value repeats: "row" and "index" may be measurements.
_COUNTER_NAMES = re.compile(r"|index|idx|row|no|nr|num|number|key|name|sample|image|serial|record")
_ABOUT_ROW_NAMES = re.compile(
    r"writer|author|subject|person|user|font|group|fold|split|set|usage|source"
    r"|date|timestamp|comments?|notes?|remarks?"
)
_QUANTITY = re.compile(r"[-+]?[$€£]?[\d.,]+\s?(%|°|[$€£]|px|pt|[mcµ]m)?")
MIN_COUNTER_ROWS = 5  # fewer may count up by chance
MIN_RISING_ROWS = 30  # fewer may rise through the classes by chance


@dataclass
class Roles:
    """The columns of a table by their role."""

    features: list[int]
    sides: dict[int, Role] = field(default_factory=dict)

    def assign(self, column: int | None, role: Role) -> None:
        """Take a column out of the features."""
        if column in self.features and column is not None:
            self.features.remove(column)
            self.sides[column] = role

    def column(self, role: Role) -> int | None:
        """The first column that has a role."""
        return min((column for column, has in self.sides.items() if has == role), default=None)

    def side_columns(self, table: Table) -> tuple[SideColumn, ...]:
        """What a model remembers of these roles."""
        return tuple(
            SideColumn(position=table.columns.index(column), name=table.heading(column), role=role)
            for column, role in sorted(self.sides.items())
        )


def may_be_side_column(position: int, name: str, request: Request) -> bool:
    """Whether a column's name or place gives reason to keep its text."""
    asked = {option.casefold() for option in (request.label, request.groups) if option}
    known = request.like.side_columns if request.like else ()
    plain = plain_name(name)
    patterns = (LABEL_NAMES, _ID_NAMES, _COUNTER_NAMES, _ABOUT_ROW_NAMES) if name else ()
    return (
        bool(asked & {name.casefold(), str(position + 1)})
        or any(side.position == position or (name and side.name == name) for side in known)
        or any(pattern.fullmatch(plain) for pattern in patterns)
    )


def infer_roles(table: Table, request: Request, files: int | None) -> Roles:
    """The roles in training data. `files` is the column that names image files, if any."""
    roles = Roles(list(table.columns))
    label, groups = named_column(table, request.label), named_column(table, request.groups)
    if label is not None and label == groups:
        raise DataError(f"--label and --groups both name {table.describe(label)} of {table.name}.")
    roles.assign(label, "label")
    roles.assign(groups, "groups")
    roles.assign(files, "id")
    _set_aside_ids(table, roles)
    _set_aside_named(table, roles, _ABOUT_ROW_NAMES, keep=1 if label is None else 0)
    if files is None:
        _set_aside_leading_id(table, roles, request.shape, labels=1 if label is None else 0)
    if label is None:
        rivals = [column for column, role in roles.sides.items() if role == "unused"]
        roles.assign(choose_label(table, roles.features, rivals), "label")
    for column in roles.features[:2]:
        if _is_frame_index(table, column):
            roles.assign(column, "unused")
    _set_aside_named(table, roles, LABEL_NAMES)
    _set_aside_rising(table, roles)
    for column in [column for column in roles.features if holds_words(table, column)]:
        # Numbers with a unit stay, to be refused by line: leaving them out would lose a feature.
        if not all(map(_QUANTITY.fullmatch, table.text(column)[:20])):
            roles.assign(column, "unused")
    return roles


def align_roles(table: Table, request: Request, schema: InputSchema) -> Roles:
    """The roles in test data or inputs, so that the features are those of the training data."""
    own_names = set(schema.columns) <= set(table.header or ())
    if table.header is None or not (own_names or (schema.header and _has_names(table.header))):
        return _align_by_position(table, request, schema)
    names = feature_names(table, list(range(len(table.header))))
    features = find_columns(table.name, names, schema)
    roles = Roles(sorted(set(table.columns) - set(features)))
    find_sides(table, roles, request, schema)
    return Roles(features, roles.sides)


def find_sides(table: Table, roles: Roles, request: Request, schema: InputSchema) -> None:
    """Among columns that are not features of a model, find the label, the groups and the ID."""
    for side in schema.side_columns:
        for column in list(roles.features):
            if side.name and table.heading(column).casefold() == side.name.casefold():
                roles.assign(column, side.role)
    _set_aside_ids(table, roles)
    if roles.column("label") is None:
        wanted = (request.label or "").casefold()
        named = [
            column
            for column in roles.features
            if LABEL_NAMES.fullmatch(plain_name(table.heading(column)))
            or (wanted and wanted in (table.heading(column).casefold(), str(column + 1)))
        ]
        candidates = named or roles.features
        roles.assign(candidates[0] if len(candidates) == 1 else None, "label")


def named_column(table: Table, wanted: str | None) -> int | None:
    """The column that an option names: by its name, its number from 1, or as first or last."""
    if wanted is None:
        return None
    choices = {"first": table.columns[0], "last": table.columns[-1]}
    choices |= {str(column + 1): column for column in table.columns}
    choices |= {table.heading(column).casefold(): column for column in table.columns}
    choices |= {table.heading(column): column for column in table.columns}
    column = choices.get(wanted, choices.get(wanted.strip().casefold())) if wanted else None
    if column is None:
        unusual_first = sorted(table.columns, key=lambda column: column not in table.texts)
        names = listed(filter(None, map(table.heading, unusual_first)), 8)
        raise DataError(
            f"{table.name} has no column {wanted}, or it is empty. Give a number from 1 to "
            f"{table.columns[-1] + 1}" + (f", or a name: {names}." if names else ".")
        )
    return column


def feature_names(table: Table, columns: list[int]) -> tuple[str, ...]:
    """The names of a table's features, given that it has a header."""
    return tuple(table.heading(column) or f"column {column + 1}" for column in columns)


def _has_names(header: list[str]) -> bool:
    """False for a header that only numbers the columns: 0, 1, 2 from pandas, or V1, V2 from R."""
    names = header if header[0] else header[1:]
    return not any(
        names == [f"{letter}{number}" for number in range(first, first + len(names))]
        for letter, first in (("", 0), ("V", 1))
    )


def _align_by_position(table: Table, request: Request, schema: InputSchema) -> Roles:
    """Follow the training table's layout or, failing that, look for a label and an ID."""
    wanted = len(schema.columns)
    roles = Roles(list(table.columns))
    if len(table.columns) > wanted:
        roles = _follow_layout(table, request, schema)
    elif _is_frame_index(table, table.columns[0]):
        roles.assign(table.columns[0], "id")
    if len(roles.features) == wanted + 2:
        _set_aside_leading_id(table, roles, (1, wanted), labels=1)
    if len(roles.features) == wanted + 1:
        label = named_column(table, request.label)
        roles.assign(choose_label(table, roles.features) if label is None else label, "label")
    if len(roles.features) != wanted:
        raise DataError(
            f"{table.name} has {counted(len(roles.features), 'column')}"
            f"{' beside its IDs' if roles.sides else ''}, but the training data has "
            f"{counted(wanted, 'feature')}. Give the same columns, with or without the label."
        )
    return roles


def _follow_layout(table: Table, request: Request, schema: InputSchema) -> Roles:
    """The training table's roles, with or without its label and IDs; if none fit, just the IDs."""
    wanted = len(schema.columns)
    layout: list[Role | None] = [None] * (wanted + len(schema.side_columns))
    for side in schema.side_columns:
        layout[side.position] = side.role
    had_id, is_as_wide = "id" in layout, len(layout) == len(table.columns)
    room_for_id = len(table.columns) > wanted + request.expects_labels

    roles = Roles(list(table.columns))
    if room_for_id and not (had_id and is_as_wide):
        _set_aside_ids(table, roles)
    if len(roles.features) < wanted:
        roles = Roles(list(table.columns))

    absences: list[tuple[Role, ...]] = [("id",), ("id", "label")]
    if had_id and room_for_id and not roles.sides and _are_distinct(table, table.columns[0]):
        absences = [(), ("label",), *absences]
    elif had_id and len(layout) == len(roles.features):
        absences = [()]
    for absent in absences:
        present = [role for role in layout if role not in absent]
        if len(present) == len(roles.features) and not _label_moved(table, roles, present):
            for column, role in zip(list(roles.features), present, strict=True):
                if role:
                    roles.assign(column, role)
            break
    return roles


def _label_moved(table: Table, roles: Roles, layout: list[Role | None]) -> bool:
    """Whether the label is plainly at the other end than in the training table."""
    if "label" not in layout or any(role not in (None, "label") for role in layout):
        return False
    expected = roles.features[layout.index("label")]
    if table.header is None and len(table) < 20:
        return False
    try:
        return choose_label(table, roles.features) != expected
    except DataError:
        return False


def _set_aside_ids(table: Table, roles: Roles) -> None:
    for column in [column for column in roles.features if column in table.texts]:
        if _is_id(table, column):
            roles.assign(column, "id" if _are_distinct(table, column) else "unused")


def _set_aside_named(table: Table, roles: Roles, names: re.Pattern[str], keep: int = 0) -> None:
    """Leave out columns by their name, unless that would leave no column to be the label."""
    named = [
        column
        for column in roles.features
        if names.fullmatch(plain_name(table.heading(column))) and not has_fractions(table, column)
    ]
    if len(roles.features) - len(named) >= keep:
        for column in named:
            roles.assign(column, "unused")


def _set_aside_leading_id(table: Table, roles: Roles, shape: Size | None, labels: int) -> None:
    """An ID without a telling name: distinct integers, before columns that make a whole image."""
    if not roles.features or len(table) < MIN_COUNTER_ROWS:
        return
    first, pixels = roles.features[0], len(roles.features) - 1 - labels
    fits = pixels == shape[0] * shape[1] if shape else square_shape(pixels) is not None
    values = table.values(first)
    if fits and (values % 1 == 0).all() and _are_distinct(table, first):
        others = roles.features[1 : 1 + pixels]
        alike = any(len(np.unique(table.values(other))) > 0.9 * len(table) for other in others[:8])
        if not alike and not in_series(table, first):
            roles.assign(first, "id")


def _set_aside_rising(table: Table, roles: Roles) -> None:
    """In rows sorted by class, row numbers with gaps would give the label away."""
    label = roles.column("label")
    if label is None or len(table) < MIN_RISING_ROWS:
        return
    labels = table.text(label)
    if np.count_nonzero(labels[1:] != labels[:-1]) >= len(np.unique(labels)):
        return
    for column in [column for column in roles.features if column in table.texts]:
        values = table.values(column)
        if (values[1:] > values[:-1]).all() and not has_fractions(table, column):
            roles.assign(column, "id")


def _is_id(table: Table, column: int) -> bool:
    name = plain_name(table.heading(column))
    if LABEL_NAMES.fullmatch(name) or has_fractions(table, column):
        return False
    if _ID_NAMES.fullmatch(name):
        return True
    if _is_frame_index(table, column):  # labels may be an index too, but they repeat more
        kinds = len(np.unique(table.text(column)))
        return kinds == len(table) or kinds > max(len(table) / 5, 10)
    if in_series(table, column) or not _are_distinct(table, column):
        return False
    values = table.values(column)
    if table.header and _COUNTER_NAMES.fullmatch(name):
        return True
    if len(table) < MIN_COUNTER_ROWS:
        return False
    is_first = column == table.columns[0]
    if holds_words(table, column):
        return is_first and np.strings.str_len(table.text(column)).max() > 1
    # Ten rows labelled 0 to 9 count up too, so past the first column it takes more rows.
    steps = np.diff(np.sort(values) if is_first and not name else values)
    return bool((steps == 1).all()) and (is_first or len(table) > 10)


def _is_frame_index(table: Table, column: int) -> bool:
    """Whether a column is the numbers that pandas or R wrote before the rows, even with repeats.

    They have no name. R calls its own, which never repeat, X when it reads and writes them again.
    """
    if table.header is None or holds_words(table, column) or has_fractions(table, column):
        return False
    first = table.columns[0]
    if table.heading(first) or not table.heading(table.columns[-1]):
        return False
    is_named_by_r = column == first + 1 and table.heading(column) == "X" and "Y" not in table.header
    return column == first or (is_named_by_r and _are_distinct(table, column))


def _are_distinct(table: Table, column: int) -> bool:
    return len(np.unique(table.text(column))) == len(table)
