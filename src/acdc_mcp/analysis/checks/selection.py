"""The sites of one file that are to be judged, gathered by number and by stretch of text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from acdc_mcp.facts.model import NONE, Binding, Kind, Op
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Conversion, Declaration, Reference, Site, State, place_of

Span = tuple[int, int]
"""The first and the last offset of a stretch."""


class Spans:
    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [start for start, _ in ordered]
        self._ends = list(accumulate((end for _, end in ordered), max))

    def __bool__(self) -> bool:
        return bool(self._starts)

    def touch(self, start: int, end: int) -> bool:
        first = bisect_left(self._ends, start)
        return start != NONE and first < len(self._starts) and self._starts[first] <= end


def spans_of(file: File, stretches: Iterable[range]) -> list[Span]:
    """Gives the offsets of these lines. Where lines were only removed, that is the line break before the gap."""
    spans = []
    for lines in stretches:
        end = file.span_of_line(min(lines.stop - 1, file.line_count))[1] if lines.stop > 1 and file.line_count else 0
        spans.append((file.span_of_line(min(lines.start, file.line_count))[0] if lines and end else end, end))
    return spans


class Selection:
    def __init__(self, state: State, file: File) -> None:
        self._state, self.file = state, file
        self.references: dict[int, Reference] = {}
        self.declarations: set[int] = set()
        self.spans: list[Span] = []
        """All that stands in these is judged, and so is each call, literal or class header around them."""

    def reference(self, number: int) -> Reference:
        if number not in self.references:
            self.references[number] = Reference(self._state, self.file, number)
        return self.references[number]

    def follow_values(self, numbers: Iterable[int], variables: Iterable[int] = ()) -> None:
        """Selects what is made from these expressions or variables, which may now have another type."""
        facts, made = self.file.facts, set(numbers)
        holders: dict[int, Binding] = {
            each.value: each for each in facts.bindings if each.kind is Kind.VARIABLE and each.type == NONE
        }
        scopes: dict[str, list[int]] = {}
        for each in variables:
            scopes.setdefault(facts.bindings[each].name, []).append(facts.bindings[each].scope)
        for number, expr in enumerate(facts.exprs):
            if expr.op is Op.NAME and expr.name in scopes:
                if any(facts.scopes[it].start <= expr.at < facts.scopes[it].end for it in scopes[expr.name]):
                    made.add(number)
            elif expr.of in made or (expr.op is Op.EITHER and not made.isdisjoint(expr.args)):
                made.add(number)
            if number in made:
                if expr.at != NONE:
                    self.spans.append((expr.at, expr.at))
                if number in holders:
                    scopes.setdefault(holders[number].name, []).append(holders[number].scope)

    def sites(self) -> Iterator[Site]:
        spans = Spans(self.spans)
        if self.spans:
            self._select_in(spans)
        yield from self.references.values()
        yield from (Declaration(self._state, self.file, each) for each in sorted(self.declarations))
        if self.spans:
            yield from self._conversions_in(spans)

    def _conversions_in(self, spans: Spans) -> Iterator[Conversion]:
        facts = self.file.facts
        for number, (type_, value) in enumerate(facts.conversions):
            at, written = place_of(facts, value), place_of(facts, type_)
            start, end = facts.exprs[value].start, facts.exprs[value].end
            if at != NONE and (spans.touch(at, at) or spans.touch(start, end) or spans.touch(written, written)):
                yield Conversion(self._state, self.file, number)

    def _select_in(self, spans: Spans) -> None:
        facts, implied = self.file.facts, self._state.checks(self.file).implied_methods
        for number, expr in enumerate(facts.exprs):
            if expr.at != NONE:
                call = facts.exprs[expr.call] if expr.call != NONE else None
                if spans.touch(expr.at, expr.at) or (call and spans.touch(call.start, call.end)):
                    self.reference(number)
            elif expr.name in implied and expr.op is Op.MEMBER:
                at = place_of(facts, number)
                if spans.touch(at, at):
                    self.reference(number)
        for number, binding in enumerate(facts.bindings):
            if binding.at != NONE and spans.touch(min(binding.start, binding.at), max(binding.body_at - 1, binding.at)):
                self.declarations.add(number)
