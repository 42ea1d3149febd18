"""What the package returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Definition:
    """One named thing in a file. Lines count from 1 and are split on "\\n" only."""

    name: str
    kind: str
    container: str
    """The enclosing names joined by ".", or "" at top level."""
    signature: str
    line: int
    """The line of the name."""
    first_line: int
    """Includes the doc comment, decorators and the like."""
    last_line: int
    depth: int
    """How many listed definitions enclose this one."""


@dataclass(frozen=True)
class Outline:
    """A file's definitions in source order."""

    language: str
    definitions: tuple[Definition, ...]
    complete: bool
    """False when the parser met syntax errors or gave up, so that definitions may be missing."""
