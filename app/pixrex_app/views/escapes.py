"""Users' text stays text: no label, name or note can give orders to a terminal."""

import re

# Control characters, line separators, those that reverse the direction of writing, and the lone
# surrogates that stand for a file name's undecodable bytes.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(value: object) -> str:
    r"""A value as one line, with each control character written as Python would: \x1b, \n.

    Every way to the screen applies this. Whatever aligns a name applies it first, to learn how
    wide the name will be; a second time changes nothing.
    """
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))


def escaped_lines(text: str) -> str:
    """The same for a message, which keeps its line breaks."""
    return "\n".join(map(escaped, text.split("\n")))
