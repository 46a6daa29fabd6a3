"""What each column of training data is. A column is a feature unless a rule here says why not."""

import re
from collections.abc import Iterable

import numpy as np

from pixrex.arrays import Array
from pixrex.data.dataset import square_shape
from pixrex.data.schema import Role, SideColumn
from pixrex.errors import DataError
from pixrex.io.source import Request, plain_name
from pixrex.io.tables.label_column import (
    FEW,
    LABEL_NAMES,
    choose_label,
    examined,
    in_series,
    is_candidate,
    is_quantity,
)
from pixrex.io.tables.table import MAX_NAME_LENGTH, Column, Table, Text
from pixrex.wording import listed

TRAINING_PART = re.compile(r"train(ing)?")
TEST_PART = re.compile(r"(public |private )?test(ing)?|holdout")
VALIDATION_PART = re.compile(r"val(id(ation)?)?|dev")
_ID_NAMES = re.compile(
    r"(.+ )?(id|uuid|code( number)?|serial( no| number)?)|(row|sample|image|customer)id"
)
# These are IDs only if no value repeats, as they may be measurements.
_COUNTER_NAMES = re.compile(
    r"(.+ )?(no|nr|num|number|index|idx|key|name)|row|sample|image|record|file(name)?|path"
)
_SUBJECT_NAMES = re.compile(
    r"(subject|subj|patient|participant|person|individual|user|writer|author|speaker)"
    r"( ?(id|no|nr|nbr|num|number|code|name))?|id"
)
_INDEX_NAMES = re.compile(r"|unnamed 0( \d+)?|level 0|row ?names")
_TIME_NAMES = re.compile(r"(.+ )?(time|timestamp|date|clock)( .+)?")
_LAST_NUMBER = re.compile(r"[-_ ]\d+(\.[a-zA-Z]\w*)?$")  # the end of S07_2 or S07-2.wav
_SUBJECT: tuple[Role, str] = ("groups", "its name says whose rows these are")
MIN_ROWS_TO_COUNT, MIN_ROWS_TO_FOLLOW = 5, 30  # fewer may do so by chance


class Roles:
    """The columns of a table by their role."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.sides: dict[Column, tuple[Role, str]] = {}  # with the reason; in the order found
        self.subjects: Array | None = None  # of the rows, where their IDs tell

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column not in self.sides]

    def assign(self, column: Column, role: Role, reason: str = "") -> None:
        """Take a column out of the features, unless it has a role already."""
        self.sides.setdefault(column, (role, reason))

    def column(self, role: Role) -> Column | None:
        """The first column that was given a role."""
        return next((column for column, side in self.sides.items() if side[0] == role), None)

    def groups(self) -> Array | None:
        """Each row's group. A row that lacks one is a group of its own."""
        column = self.column("groups")
        if column is None:
            return self.subjects
        if not column.is_gap.any():
            return column.cells()
        lines = np.strings.add("line ", column.table.lines.astype(str))
        return np.where(column.is_gap, lines, column.cells())

    def side_columns(self) -> tuple[SideColumn, ...]:
        """What a model remembers of these roles."""
        return tuple(
            SideColumn(position=self.columns.index(column), name=column.name, role=role, reason=why)
            for column, (role, why) in self.sides.items()
        )


def infer_roles(table: Table, request: Request, files: Column | None) -> Roles:
    """The roles in training data. `files` is the column that names image files, if any."""
    roles = Roles(table.trimmed)
    kept = _follow_flags(table, roles, request)
    if files:
        roles.assign(files, "id", "it names the image files")

    def undecided() -> list[Column]:
        return [column for column in roles.features if column not in kept]

    wants_label = not (roles.column("label") or request.labels)
    is_text_label = wants_label and files and len(undecided()) == 1
    for column in [] if is_text_label else examined(undecided()):
        side = None if wants_label and column.is_named(LABEL_NAMES) else side_role(column)
        if side and not (files and side[0] == "unused"):  # beside files, any text may be the label
            roles.assign(column, *side)
    if not files:
        _find_leading_id(roles, undecided(), request, wants_label)
    if wants_label:
        subjects = [column for column, side in roles.sides.items() if side == _SUBJECT]
        label, reason = choose_label(table, undecided(), subjects)
        roles.assign(label, "label", reason)
    if not files:
        _compare_with_label(roles, undecided())
        _find_subjects(roles)
        _settle_features(table, roles, undecided(), request)
    return roles


def side_role(column: Column) -> tuple[Role, str] | None:
    """The role, with its reason, that a column has whatever the label is."""
    rows = len(column.table)
    if column.has_fractions and not column.is_text:
        return None
    if _states_split(column):
        return "split", "it says which rows are for training"
    is_distinct = column.kinds == rows
    if _is_index(column) and (is_distinct or not is_candidate(column)):
        return "id", "the index that pandas or R wrote"
    if column.is_named(_SUBJECT_NAMES) and (is_distinct or column.kinds > 2):
        return ("id", "by its name, and no value repeats") if is_distinct else _SUBJECT
    if column.is_named(_ID_NAMES) and column.kinds >= 0.9 * rows:
        return "id", "by its name, and its values hardly repeat"
    if column.is_named(_COUNTER_NAMES) and is_distinct:
        return "id", "by its name, and no value repeats"
    is_first = column is column.table.trimmed[0]
    if column.is_text:
        return None if column.is_spoilt else _text_role(column, is_first)
    is_long = rows >= (MIN_ROWS_TO_COUNT if is_first else 2 * FEW)
    counts_rows = is_long and is_distinct and np.ptp(column.numbers) == rows - 1
    if counts_rows and not (column.table.has_names and in_series(column)):
        return "id", "it numbers the rows"
    return None


def named_column(table: Table, wanted: str) -> Column:
    """The column that an option names: by its name, its number from 1, or as first or last."""
    choices = {"first": table.trimmed[0], "last": table.trimmed[-1]}
    choices |= {str(column.position + 1): column for column in table.trimmed}
    choices |= {column.name.casefold(): column for column in table.trimmed}
    choices |= {column.name: column for column in table.trimmed}
    column = choices.get(wanted, choices.get(wanted.strip().casefold())) if wanted else None
    if column is None:
        unusual_first = sorted(table.trimmed, key=lambda each: each.position not in table.texts)
        names = listed(filter(None, (column.name for column in unusual_first)), 8)
        raise DataError(
            f"{table.name} has no column {wanted}. Give a number from 1 to "
            f"{table.trimmed[-1].position + 1}" + (f", or a name: {names}." if names else ".")
        )
    return column


def part_names(column: Column) -> list[str]:
    """For each distinct cell of a column that may state a split, the part in plain words."""
    parts = [plain_name(level) for level in column.text.levels]
    if flag := re.fullmatch(r"(is )?(train|test)", column.plain_name):
        yes, no = ("train", "test") if flag[2] == "train" else ("test", "train")
        # A column of 0 and 1 that is called train or test may be about a course, or a blood test.
        words = {"1": yes, "0": no, "yes": yes, "no": no} if flag[1] else {}
        if flag[1] or yes == "train":
            words |= {"t": yes, "f": no, "true": yes, "false": no}
        return [words.get(part, part) for part in parts]
    return parts


def _follow_flags(table: Table, roles: Roles, request: Request) -> set[Column]:
    """Give the roles that the user gave. Returns the columns that must stay features."""
    flags: list[tuple[str, Role | None, Iterable[str | None]]] = [
        ("--label", "label", [None if request.labels else request.label]),
        ("--groups", "groups", [request.groups]),
        ("--id", "id", request.id),
        ("--drop", "unused", request.drop),
        ("--feature", None, request.feature),
    ]
    given: dict[Column, str] = {}
    for flag, role, names in flags:
        for column in (named_column(table, name) for name in names if name is not None):
            if given.setdefault(column, flag) != flag:
                raise DataError(f"{given[column]} and {flag} both name {column} of {table.name}.")
            if role:
                roles.assign(column, role, f"given with {flag}")
    return given.keys() - roles.sides.keys()


def _states_split(column: Column) -> bool:
    if not 2 <= column.kinds <= 4:
        return False
    parts = part_names(column)
    patterns = (TRAINING_PART, TEST_PART, VALIDATION_PART)
    are_parts = all(any(pattern.fullmatch(part) for pattern in patterns) for part in parts)
    return are_parts and any(map(TRAINING_PART.fullmatch, parts))


def _is_index(column: Column) -> bool:
    """R calls its own index X when it reads and writes it again."""
    first, *_, last = column.table.trimmed * 2
    if column.name == "X" and column.position == first.position + 1 and not first.name:
        return column.kinds == len(column.table) and "Y" not in (column.table.header or ())
    is_early = column is first or (bool(column.name) and column.position < first.position + 3)
    return is_early and column.is_whole and bool(last.name) and column.is_named(_INDEX_NAMES)


def _text_role(column: Column, is_first: bool) -> tuple[Role, str] | None:
    rows, filled = len(column.table), column.counts.sum()
    is_short = column.lengths.max() <= MAX_NAME_LENGTH
    if is_first and is_short and column.kinds == rows > FEW:
        return "id", "it is first, and no value repeats"
    if column.holds_dates:
        return "unused", "dates or times"
    if column.kinds > max(filled / 2, FEW) or column.kinds == filled < rows:
        return "unused", "free text"
    return None


def _find_leading_id(
    roles: Roles, columns: list[Column], request: Request, has_label: bool
) -> None:
    """An ID without a telling name: distinct whole numbers that come first, unlike the next."""
    if len(columns) < 3 or columns[0] is not roles.columns[0] or roles.column("id"):
        return
    first, table = columns[0], columns[0].table
    are_distinct = [each.is_whole and each.kinds >= 0.9 * len(table) for each in columns[:3]]
    if len(table) < MIN_ROWS_TO_COUNT or are_distinct != [True, False, False]:
        return
    if _is_image(len(columns) - 1 - has_label, request) and not in_series(first):
        roles.assign(first, "id", "it is first, and the other columns make a whole image")
    elif not table.has_names and np.nanmedian(first.numbers) >= 100_000:
        raise _ask(first, "has long numbers that hardly repeat")


def _compare_with_label(roles: Roles, columns: list[Column]) -> None:
    """Find the columns that would give the label away."""
    if (label := roles.column("label")) is None:
        return
    if is_quantity(label):
        raise DataError(
            f"The label of {label.table.name}, {label}, is a quantity: it has {label.kinds:,} "
            f"different numbers in {len(label.table):,} rows. pixrex predicts classes. Sort the "
            "numbers into a few classes, or name another column with --label."
        )
    for column in examined(columns):
        if (
            column.is_named(LABEL_NAMES)
            and column.kinds == label.kinds
            and _determines(column.text, label)
        ):
            roles.assign(column, "unused", "by its name and values, the label again")
        elif (
            (column.is_named(_ID_NAMES) or column.is_named(_COUNTER_NAMES))
            and not column.has_fractions
            and _are_subjects(column.text, label)
        ):
            roles.assign(column, "groups", "an ID that repeats, with one label for each")
        elif _orders_labels(column, label):
            raise _ask(column, "is like a serial number or a clock, and the labels follow it")


def _find_subjects(roles: Roles) -> None:
    """IDs may say whose rows these are: by repeating, or by their start, as S07_1 and S07_2 do."""
    ids, label = roles.column("id"), roles.column("label")
    if not ids or not label or roles.column("groups") or _is_index(ids) or ids.is_gap.any():
        return
    if ids.kinds < len(ids.table):
        roles.subjects = ids.cells()
        roles.sides[ids] = ("id", f"{roles.sides[ids][1]}; rows with the same ID are a group")
    elif ids.is_text and not ids.holds_dates:
        levels = ids.text.levels
        if len(_stems(levels[:: 1 + len(levels) // 1000]).levels) <= 2 * FEW:
            return  # a sample spares most tables the whole
        stems = _stems(ids.cells().tolist())
        if len(stems.levels) < len(levels) and _are_subjects(stems, label):
            roles.subjects = np.array(stems.levels)[stems.codes]
            roles.sides[ids] = ("id", f"its start, such as {stems.levels[0]}, names a group")


def _stems(ids: list[str]) -> Text:
    return Text.of(_LAST_NUMBER.sub("", name) for name in ids)


def _are_subjects(names: Text, label: Column) -> bool:
    """Whether names are too many to be categories, and each has one label."""
    return len(names.levels) > 2 * max(label.kinds, FEW) and _determines(names, label)


def _determines(names: Text, label: Column) -> bool:
    pairs = names.codes.astype(np.int64) * len(label.text.levels) + label.text.codes
    return len(np.unique(pairs[~label.is_gap])) == len(np.unique(names.codes[~label.is_gap]))


def _orders_labels(column: Column, label: Column) -> bool:
    """Whether a column's values hardly repeat, and labels come in runs in the order of them."""
    rows = len(column.table)
    if rows < MIN_ROWS_TO_FOLLOW or column.is_text or column.is_gap.any():
        return False
    numbers = column.numbers
    if len(np.unique(numbers[:1000])) < min(rows, 1000) / 2:
        return False
    if column.table.has_names and in_series(column):
        return False
    is_clock = column.is_named(_TIME_NAMES) or (numbers[1:] >= numbers[:-1]).all()
    if not is_clock:
        # Even steps have this deviation. The test spares most columns a sort.
        is_even = np.isclose(numbers.std() * 12**0.5, np.ptp(numbers), rtol=0.1)
        if column.has_fractions and not is_even:
            return False
        steps = np.diff(np.sort(numbers))
        is_clock = np.ptp(steps) < steps.mean() / 2
        if not is_clock and not (column.is_whole and steps.all()):
            return False
    labels = label.text.codes[np.argsort(numbers)]
    changes = np.count_nonzero(labels[1:] != labels[:-1])
    by_chance = rows - (label.counts**2).sum() / rows
    return bool(changes < by_chance / 2 and (is_clock or changes < label.kinds))


def _settle_features(table: Table, roles: Roles, columns: list[Column], request: Request) -> None:
    """Of the columns that are left, some still cannot be features."""
    for column in [column for column in columns if column not in roles.sides]:
        if column in table.empty:
            roles.assign(column, "unused", "empty")
        elif column.position < 3 and _is_index(column):
            roles.assign(column, "unused", "the index that pandas or R wrote")
        elif column.is_spoilt:
            name = column.argument
            raise DataError(
                f"{column.first_word()} Correct it, or say what the column is: --label {name}, "
                f"--drop {name}, or --feature {name} to read it as categories."
            )
        elif request.wants_images and column.is_text:
            roles.assign(column, "unused", "text, beside pixels")
    if request.wants_images and table.has_names and not _is_image(len(roles.features), request):
        apart = [each for each in columns if each not in roles.sides and not in_series(each)]
        if _is_image(len(roles.features) - len(apart), request):
            for column in apart:
                roles.assign(column, "unused", "the other columns make a whole image")


def _is_image(pixels: int, request: Request) -> bool:
    shape = request.shape or square_shape(pixels)
    return shape is not None and shape[0] * shape[1] == pixels


def _ask(column: Column, cause: str) -> DataError:
    return DataError(
        f"In {column.table.name}, {column} {cause}. If it only identifies the rows, give "
        f"--id {column.argument}. If it is a measurement, give --feature {column.argument}."
    )
