"""Turns a note into a sentence. Each module beside this one registers the notes of its subject."""

from functools import singledispatch

from acdc_mcp.errors import UsageError
from acdc_mcp.notes import Note, OutOfTime


@singledispatch
def word(note: Note | str) -> str:
    """A note says what was left out, and how to get it."""
    if isinstance(note, str):
        return note
    raise TypeError(f"{type(note).__name__} has no wording")


@word.register
def _out_of_time(note: OutOfTime) -> str:
    return f"The search stopped after {note.seconds:g} seconds, so these results are partial. Add a filter."


def word_error(error: Exception) -> str:
    notes = error.notes if isinstance(error, UsageError) else ()
    return " ".join(filter(None, [str(error), *map(word, notes)]))
