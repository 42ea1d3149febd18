"""What a reply must say beside its results: what was left out, or what was assumed.

A note is a typed value that carries its own sentence. Logic tests a note's type and fields, and never its words.
Each module here holds the notes of one subject.
"""

from acdc_mcp.records import Record


class Note(Record):
    def sentence(self) -> str:
        """Says what was left out, and how to get it."""
        raise NotImplementedError


class OutOfTime(Note):
    seconds: float

    def sentence(self) -> str:
        return f"The search stopped after {self.seconds:g} seconds, so these results are partial. Add a filter."


def word(note: Note | str) -> str:
    return note if isinstance(note, str) else note.sentence()
