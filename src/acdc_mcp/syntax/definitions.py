"""What the package returns, and the extents from which it is made."""

from dataclasses import dataclass

from acdc_mcp.records import Record

SCOPE = "scope"
"""An extent that is not listed, but whose name contains what is inside it: a Rust `impl`, a Swift `extension`."""
LOCAL = "local"
"""An extent that is not listed, and whose variables are locals: a lambda, an initializer block."""
TYPE_KINDS = frozenset({"class", "struct", "union", "interface", "enum", "trait", "object"})
CODE_KINDS = frozenset({"function", "method", "constructor"})


class Definition(Record):
    """One named thing in a file. Lines count from 1 and are split on "\\n" only."""

    name: str
    kind: str
    container: str
    """The enclosing names joined by ".", or "" at top level."""
    signature: str
    line: int
    """The line of the name."""
    first_line: int
    """It includes the doc comment, decorators and the like."""
    last_line: int
    depth: int
    """How many listed definitions enclose this one."""
    whole_signature: str = ""
    """For code, this is the signature before it was shortened for display."""
    span: tuple[int, int] = (0, 0)
    """These are the byte offsets of its doc comment or decorators, and of its end."""
    name_span: tuple[int, int] = (0, 0)
    """These are the byte offsets of its name. The bindings that it makes are those whose place lies here."""

    @property
    def full_name(self) -> str:
        return f"{self.container}.{self.name}" if self.container else self.name

    @property
    def owner(self) -> str:
        """The innermost of the enclosing names, or "" at top level."""
        return self.container.rpartition(".")[2]


class Outline(Record):
    """A file's definitions in source order."""

    language: str
    definitions: tuple[Definition, ...]
    complete: bool
    """It is false if the parser met syntax errors or gave up, so that definitions may be missing."""


@dataclass(frozen=True, slots=True)
class Extent:
    """A definition or scope in byte offsets, before its surroundings are known."""

    kind: str
    names: tuple[str, ...]
    """The qualifiers written at the definition, then its bare name."""
    name_at: int
    first: int
    """Where its decorators start, or `start` without any."""
    start: int
    signature_end: int
    end: int
    open_ended: bool = False
    """It is true for `namespace A;`, which holds everything up to the next one."""
    is_member: bool = False
    """It is true for a field that a constructor declares. It belongs to the constructor's class."""
    name_length: int = 1
    """How many bytes of the name lead up to `name_at` and include it."""
