"""Counts, lists and users' text, as notes and errors put them."""

import re
from collections.abc import Iterable

# Control characters, line separators, those that reverse the direction of writing, and the lone
# surrogates that stand for a file name's undecodable bytes.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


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


def escaped(value: object) -> str:
    r"""A value as one line, with each control character written as Python would: \x1b, \n.

    Every way to the screen applies this. Whatever aligns a name applies it first, to learn how
    wide the name will be; a second time changes nothing.
    """
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))
