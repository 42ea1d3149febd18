"""What frameworks may tell the resolver. This base class knows none, and `Resolvers` is handed one that does."""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto

from acdc_mcp.facts.model import Expr, Flag, Use
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Referents, Symbol, Value, Values


class Effect(IntEnum):
    """What its decorators make of a function or a class. A greater one changes more."""

    KEEPS_SIGNATURE = auto()
    PROPERTY = auto()
    DATA_CLASS = auto()
    """The class gets a constructor that takes its fields."""
    UNKNOWN = auto()
    """The function may take other arguments than it declares, or the class may have other members."""


class TypeHooks:
    """What one framework, or all together, may say of types. None leaves an answer to the language."""

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        """Gives what a member of this receiver means, where the language has found these."""
        return None

    def value_of(self, symbol: Symbol) -> Values | None:
        """Gives the value of a variable that holds something else than it is set to, as a model's field does."""
        return None

    def parameter_type(self, function: Symbol, position: int) -> int | None:
        """Finds the expression of its file that spells the type of a parameter which does not declare one."""
        return None

    def takes_fields(self, class_: Symbol) -> bool:
        """Whether a call of the class is given its fields, though it declares no such constructor."""
        return False

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """Gives the value of a call. Every evaluated call is asked about."""
        return None

    def stands_for(self, file: File, call: Expr) -> Referents | None:
        """Finds what a call only wraps, so that a variable which holds its result is another name for that."""
        return None


class Plugins(TypeHooks):
    def members(self, class_: Symbol, name: str, use: Use) -> Sequence[Symbol]:
        """Finds the members of this name that a framework gives a class, besides those that the class declares."""
        return ()

    def member_names(self, class_: Symbol) -> Iterable[str]:
        """Lists the names for which `members` has something."""
        return ()

    def generated_from(self, field: Symbol) -> Sequence[Symbol]:
        """Finds the members that a framework writes for a field, whose uses are the field's too."""
        return ()

    def effect(self, symbol: Symbol) -> Effect:
        """Goes by the flags that the reader set for the decorators of the language itself."""
        return effect_of_flags(symbol.binding.flags)


def effect_of_flags(flags: int) -> Effect:
    if flags & Flag.DECORATED:
        return Effect.UNKNOWN
    if flags & Flag.GETTER:
        return Effect.PROPERTY
    return Effect.DATA_CLASS if flags & Flag.HAS_FIELD_PARAMETERS else Effect.KEEPS_SIGNATURE
