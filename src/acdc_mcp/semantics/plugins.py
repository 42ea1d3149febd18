"""What frameworks may tell the resolver. This base class knows none, and `Resolvers` is handed one that does."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from acdc_mcp.facts.model import Expr, Flag, Use
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol, Value, Values


class Effect(Enum):
    """What its decorators make of a function or a class."""

    KEEPS_SIGNATURE = auto()
    PROPERTY = auto()
    UNKNOWN = auto()


class Plugins:
    def members(self, class_: Symbol, name: str, use: Use) -> Sequence[Symbol]:
        """Finds the members of this name that a framework gives a class, besides those that the class declares."""
        return ()

    def member_names(self, class_: Symbol) -> Iterable[str]:
        """Lists the names for which `members` has something."""
        return ()

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """Gives the value of a call, or None to leave it to the language. Every evaluated call is asked about."""
        return None

    def effect(self, symbol: Symbol) -> Effect:
        if symbol.binding.has(Flag.GETTER):
            return Effect.PROPERTY
        return Effect.UNKNOWN if symbol.binding.has(Flag.DECORATED) else Effect.KEEPS_SIGNATURE
