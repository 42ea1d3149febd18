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
    has_filters: bool

    def sentence(self) -> str:
        advice = " Add a filter." if self.has_filters else ""
        return f"The search stopped after {round(self.seconds, 1):g} seconds, so these results are partial.{advice}"


def word(note: Note | str) -> str:
    return note if isinstance(note, str) else note.sentence()
