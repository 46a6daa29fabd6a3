"""The roles in test data and inputs, so that their features are those of the training data."""

from pixrex.data.schema import InputSchema, Role
from pixrex.errors import DataError
from pixrex.io.source import Request, find_columns
from pixrex.io.tables.label_column import (
    LABEL_NAMES,
    examined,
    has_few_values,
    in_series,
    is_candidate,
)
from pixrex.io.tables.roles import Roles, named_column, side_role
from pixrex.io.tables.table import Column, Table
from pixrex.wording import counted

_ROWS_TO_TELL = 20  # fewer do not show where the labels are


def align(table: Table, request: Request, schema: InputSchema) -> tuple[list[Column], Roles]:
    """The features in the training data's order, by name or else by place, and the other roles."""
    names = [feature_name(column) for column in table.columns]
    has_own_names = table.header is not None and set(schema.features) <= set(names)
    if not (has_own_names or (schema.header and table.has_names)):
        roles = _by_place(table, request, schema)
        return roles.features, roles
    features = [table.columns[position] for position in find_columns(table.name, names, schema)]
    taken = set(features)
    others = [column for column in table.trimmed if column not in taken]
    return features, find_sides(Roles(others), request, schema)


def find_sides(roles: Roles, request: Request, schema: InputSchema) -> Roles:
    """Among columns that are not features of a model, find the label, the groups and the ID."""
    by_name = {column.name.casefold(): column for column in roles.features}
    for side in schema.side_columns:
        if side.name and side.name.casefold() in by_name:
            roles.assign(by_name[side.name.casefold()], side.role, side.reason)
    for column in examined(roles.features):
        if not column.is_named(LABEL_NAMES) and (found := side_role(column)):
            roles.assign(column, *found)
    if roles.column("label") is None and not request.labels:
        wanted = (request.label or "").casefold() or None
        named = [
            column
            for column in roles.features
            if column.is_named(LABEL_NAMES)
            or wanted in (column.name.casefold(), str(column.position + 1))
        ]
        had_name = any(side.name for side in schema.side_columns if side.role == "label")
        candidates = named or (roles.features if request.expects_labels or not had_name else [])
        if len(candidates) == 1:
            roles.assign(candidates[0], "label")
    return roles


def feature_name(column: Column) -> str:
    """What a feature is called, given that the table has a header."""
    return column.name or f"column {column.position + 1}"


def _by_place(table: Table, request: Request, schema: InputSchema) -> Roles:
    """Follow the training table's layout, with or without its label and its IDs."""
    wanted = len(schema.features)
    layout: list[Role | None] = [None] * (wanted + len(schema.side_columns))
    for side in schema.side_columns:
        layout[side.position] = side.role
    columns = table.columns if len(table.trimmed) < wanted else table.trimmed
    if len(columns) > len(layout):
        columns = [column for column in columns if column.name or column not in table.empty]
    roles, first = Roles(columns), columns[0]

    spare = len(columns) - wanted - (request.expects_labels or columns[-1].is_named(LABEL_NAMES))
    is_index = table.header is not None and not first.name
    is_id = spare > 0 and (side_role(first) or (None,))[0] == "id"
    if is_index or is_id or (spare > 0 and _may_be_id(first, layout[0] == "id", spare)):
        roles.assign(first, "id")
        layout = layout[1:] if layout[0] == "id" else layout
    rest = roles.features
    absences: list[tuple[Role, ...]] = [(), ("label",), ("id",), ("id", "label")]
    if layout[0] == "id":
        absences = absences[2:]  # the first column is no ID
    layouts = [[role for role in layout if role not in absent] for absent in absences]
    layouts += [[role for role in layout if role in (None, "label")], [None] * wanted]
    fitting = next((each for each in layouts if len(each) == len(rest)), None)
    if len(rest) == wanted + 1 and (label := _moved_label(rest, fitting, request, schema)):
        roles.assign(label, "label")
    elif fitting:
        for column, role in zip(rest, fitting, strict=True):
            if role:
                roles.assign(column, role)
    else:
        found = counted(len(rest), "column") + " beside its IDs" * bool(roles.sides)
        raise DataError(
            f"{table.name} has {found}, but the training data has {counted(wanted, 'feature')}. "
            "Give the same columns, with or without the label."
        )
    return roles


def _may_be_id(first: Column, was_id: bool, spare: int) -> bool:
    return (was_id or spare > 1) and first.kinds == len(first.table) and not first.has_fractions


def _moved_label(
    columns: list[Column], layout: list[Role | None] | None, request: Request, schema: InputSchema
) -> Column | None:
    """The label, where the training table does not tell or it is plainly at the other end."""
    table, ends = columns[0].table, (columns[0], columns[-1])
    if named := [end for end in ends if end.is_named(LABEL_NAMES)]:
        return named[0]
    if layout is None:
        if request.label is not None:
            return named_column(table, request.label)
        if len(candidates := list(filter(is_candidate, ends))) != 1:
            raise DataError(
                f"{table.name} has one column more than the training data has features, and it is "
                "not clear which. Give the table a header that calls it label, or remove it."
            )
        return candidates[0]
    if "label" not in layout or len(table) < _ROWS_TO_TELL:
        return None
    expected = columns[layout.index("label")]
    others = [end for end in ends if end is not expected and has_few_values(end)]
    if len(others) != 1 or expected.is_text or (expected.kinds == 1 and not schema.shape):
        return None
    return None if is_candidate(expected) or in_series(others[0]) else others[0]
