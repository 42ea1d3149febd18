"""Tells the user's types from others. In a compiled language, foreign code cannot name a type of the user's."""

from acdc_mcp.semantics.project import BUILT_IN
from acdc_mcp.semantics.values import Foreign, Object, Value, Values


def is_own(value: Value) -> bool:
    source = value.symbol.file.source if isinstance(value, Object) else BUILT_IN
    return source != BUILT_IN and not source.is_package


def is_outside(values: Values) -> bool:
    """Whether no type of the user's can be in them, not even as a type argument."""
    return all(isinstance(it, Foreign | Object) and not is_own(it) and all(map(is_outside, it.args)) for it in values)
