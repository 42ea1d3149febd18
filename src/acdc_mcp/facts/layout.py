"""Divides a text into its top-level definitions and its classes' members, which are the parts that others can name."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from acdc_mcp.facts.model import NONE, TOP, Binding, Facts, Kind


class _Extent(NamedTuple):
    start: int
    end: int
    numbers: list[int]
    """One statement may bind several names."""
    outer: "_Extent | None"


class Layout:
    """Tells which part of a text holds a place."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    @cached_property
    def _extents(self) -> list[_Extent]:
        facts = self._facts
        candidates = [(it.start, -it.end, number) for number, it in enumerate(facts.bindings) if self._may_be_part(it)]
        found: list[_Extent] = []
        for start, negated_end, number in sorted(candidates):
            outer = _around(found[-1] if found else None, start)
            if outer and (outer.start, outer.end) == (start, -negated_end):
                outer.numbers.append(number)
            elif not outer or facts.bindings[outer.numbers[0]].kind in (Kind.CLASS, Kind.NAMESPACE):
                found.append(_Extent(start, -negated_end, [number], outer))
        return found

    def _may_be_part(self, binding: Binding) -> bool:
        if binding.start == NONE or binding.kind is Kind.TYPE_PARAMETER or not (binding.name or binding.owner != NONE):
            return False
        if binding.scope == TOP:
            # The variable of a loop has the whole loop as its extent, and that is a statement.
            return binding.kind is not Kind.VARIABLE or binding.initializer != NONE or not self._has_statement(binding)
        around = (self._facts.bindings[each] for each in self._facts.bindings_around(binding.scope))
        return all(it.kind is not Kind.FUNCTION and (it.name or it.owner != NONE) for it in around)

    def _has_statement(self, binding: Binding) -> bool:
        return any(binding.start < each < binding.end for each in self._statements)

    @cached_property
    def _statements(self) -> list[int]:
        return [each.start for each in self._facts.exprs if each.is_discarded and each.scope == TOP]

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self._extents]

    def at(self, place: int) -> list[int]:
        """Gives the bindings of the innermost part, or NONE alone outside all of them."""
        index = bisect_right(self._starts, place) - 1
        extent = _around(self._extents[index], place) if index >= 0 else None
        return extent.numbers if extent else [NONE]

    def is_in_function(self, scope: int) -> bool:
        return any(self._facts.bindings[each].kind is Kind.FUNCTION for each in self._facts.bindings_around(scope))

    def outermost(self) -> list[int]:
        """Lists the parts that are no members of a class."""
        bindings = self._facts.bindings
        free = (it for it in self._extents if not it.outer or bindings[it.outer.numbers[0]].kind is Kind.NAMESPACE)
        return [number for each in free for number in each.numbers]


def _around(extent: _Extent | None, place: int) -> _Extent | None:
    while extent and place >= extent.end:
        extent = extent.outer
    return extent
