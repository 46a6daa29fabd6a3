"""How far readings are from the true texts."""

from collections.abc import Sequence


def edit_distance(first: str, second: str) -> int:
    """The fewest characters to insert, delete or replace, to turn one text into the other."""
    row = list(range(len(second) + 1))
    for done, one in enumerate(first, 1):
        above, row = row, [done]
        for at, other in enumerate(second):
            row.append(min(above[at] + (one != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def character_error_rate(truths: Sequence[str], readings: Sequence[str]) -> float:
    """Edits for each character of the true texts."""
    return sum(map(edit_distance, truths, readings)) / max(sum(map(len, truths)), 1)
