"""Errors that users can act on. Each message names the place, the cause and the way out."""


class PixrexError(ValueError):
    """Bad input or usage, as opposed to a fault in pixrex."""


class SettingsError(PixrexError):
    """A setting is unknown, out of range or at odds with another."""


class DataError(PixrexError):
    """Data cannot be read, or cannot be used as asked."""


class NotALineError(DataError):
    """An image that should be one line of text is several, or too long, or too small."""


class RunError(PixrexError):
    """A run folder is missing, damaged, busy or in the way."""


class OwnCodeError(PixrexError):
    """A function of the user's own cannot be found, fails, or returns the wrong thing."""


class ClusterError(PixrexError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class RegexError(PixrexError):
    """A regex is malformed, unsupported or too large."""

    def __init__(self, cause: str, regex: str, position: int) -> None:
        super().__init__(cause, regex, position)
        self.cause = cause
        self.regex = regex
        self.position = position

    def __str__(self) -> str:
        shown = self.regex if len(self.regex) <= 60 else f"{self.regex[:57]}..."
        return f"{shown} at position {self.position}: {self.cause}"
