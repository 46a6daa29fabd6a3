"""Counts and lists, as notes and errors put them."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    names = [str(item) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def sized(shape: Iterable[int]) -> str:
    """Such as "16x15"."""
    return "x".join(map(str, shape))
