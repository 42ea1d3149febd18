"""What a reply must say beside its results: what was left out, or what was assumed.

A note is a value with no words in it. Each module here declares the notes of one subject, and the module of the same
name in `replies/notes/` words them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    pass


@dataclass(frozen=True)
class OutOfTime(Note):
    seconds: float
