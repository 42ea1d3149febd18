"""The error that crosses from a request to its front."""

from collections.abc import Iterable

from acdc_mcp.notes import Note


class UsageError(Exception):
    """The request asked for something wrong. The message says how to put it right, and the notes what was left out."""

    def __init__(self, message: str = "", notes: Iterable[Note] = ()) -> None:
        super().__init__(message)
        self.notes = tuple(notes)


def word_error(error: Exception) -> str:
    notes = error.notes if isinstance(error, UsageError) else ()
    return " ".join(filter(None, [str(error), *notes]))
