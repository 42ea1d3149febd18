"""Ties a definition to its bindings. Both are known by the place of their name in the text."""

from bisect import bisect_left
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Facts, Kind
from acdc_mcp.syntax import Definition

KIND_WORDS = {Kind.FUNCTION: "function", Kind.CLASS: "class", Kind.TYPE_ALIAS: "type", Kind.NAMESPACE: "module"}
"""What replies call a binding that no outline lists. Any other is a variable."""


class BindingsByPlace:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._places = sorted((each.at, number) for number, each in enumerate(facts.bindings) if each.name)
        self._parameters = {number for each in facts.bindings for number in each.parameters}

    def of(self, definition: Definition) -> list[int]:
        """One name can make several, such as a function and its export. A parameter counts only if it is alone."""
        start, end = (bisect_left(self._places, (at, NONE)) for at in definition.name_span)
        found = [number for _, number in self._places[start:end]]
        found.sort(key=lambda each: self._facts.bindings[each].kind is Kind.IMPORT)
        return [each for each in found if each not in self._parameters] or found


def names_around(facts: Facts, scope: int) -> list[str]:
    """The names of the definitions that hold a scope, outermost first."""
    return [name for each in reversed(facts.bindings_around(scope)) for name in own_names(facts, each)]


def own_names(facts: Facts, number: int) -> Iterator[str]:
    """A binding's name. If it is declared outside its type, as Go's methods are, that type's name comes first."""
    binding = facts.bindings[number]
    owner = binding.owner
    while owner > 0 and not facts.exprs[owner].name:
        owner = facts.exprs[owner].of
    yield from filter(None, [facts.exprs[owner].name if owner > 0 else "", binding.name])
