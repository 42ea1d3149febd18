"""What passes from the steps that read a text to the step that nests their findings."""

from dataclasses import dataclass

SCOPE = "scope"
"""A mark that is not listed, but whose name contains what is inside it: a Rust `impl`, a Swift `extension`."""
LOCAL = "local"
"""A mark that is not listed, and whose variables are locals: a lambda, an initializer block."""


@dataclass(frozen=True, slots=True)
class Mark:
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
    """True for `namespace A;`, which holds everything up to the next one."""
