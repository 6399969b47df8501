"""The errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, array or option is wrong. The message names the cause and the value.

    It names an option as Python's keyword in backticks, which the command line spells as a flag.
    """


class ToolError(RuntimeError):
    """An outside program is missing or failed. The message says which, and what to do."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Begin the message of any `InputError` with the file, or other place, that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
