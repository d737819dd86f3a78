"""Errors that are the user's to mend. They are shown as a message; any other is a bug."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches

MOST_CHOICES_SHOWN = 12


class AssayError(Exception):
    """The run could not be completed."""

    exit_status = 1


class UsageError(AssayError):
    """The command or the config is wrong."""

    exit_status = 2


class DataError(AssayError):
    """The data was rejected."""

    exit_status = 3


class Declined(Exception):
    """An algorithm cannot serve this data. The message is the reason on the leaderboard."""


def portable(error: Exception) -> AssayError:
    """For another process, in which a library's exception might not unpickle."""
    if isinstance(error, AssayError):
        return error
    return AssayError(f"assay failed:\n{''.join(traceback.format_exception(error))}")


def suggest(value: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice or, if none is near, what is allowed."""
    spellings = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(value.casefold(), spellings, n=1):
        return f"Did you mean {spellings[nearest[0]]!r}?"
    return f"Choose from {some(spellings.values())}."


def some(names: Iterable[object], most: int = MOST_CHOICES_SHOWN) -> str:
    """The first few names, and a count of the rest."""
    listed = [repr(str(name)) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
