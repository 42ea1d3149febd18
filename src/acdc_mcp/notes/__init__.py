"""What a reply must say beside its results: what was left out, or what was assumed.

A note is a value with no words in it. Each module here declares the notes of one subject, and the module of the same
name in `replies/notes/` words them.
"""

from acdc_mcp.records import Record


class Note(Record):
    pass


class OutOfTime(Note):
    seconds: float
