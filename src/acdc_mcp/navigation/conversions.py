"""The values that are given where a type is declared: to a variable, in a cast, as an argument or as a result.

In Java a lambda implements an interface only in this way, and in Go a compiler checks a type against one only here.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from acdc_mcp.facts.model import NONE, Facts, Flag, Kind, Op
from acdc_mcp.navigation.subject import Subject, bare_target
from acdc_mcp.navigation.uses import Limits, Mention, find_uses
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol


class Conversion(NamedTuple):
    file: File
    value: int
    is_certain: bool

    @property
    def function(self) -> Symbol | None:
        """The lambda or method reference that the value is."""
        expr = self.file.facts.exprs[self.value]
        symbol = Symbol(self.file, expr.binding) if expr.op is Op.DEFINED else None
        return symbol if symbol and symbol.binding.kind is Kind.FUNCTION else None


def conversions_at(resolvers: Resolvers, mentions: Iterable[Mention]) -> Iterator[Conversion]:
    """Finds the values that are given wherever these mentions name a type. Only own code is searched for calls."""
    for mention in (each for each in mentions if each.reference != NONE):
        file, facts = mention.file, mention.file.facts
        values = [value for type_, value in facts.conversions if _is_written_as(facts, type_, mention)]
        for number, binding in enumerate(facts.bindings):
            if binding.kind is not Kind.FUNCTION:
                continue
            if _is_written_as(facts, binding.type, mention):
                values.append(binding.value)
            for parameter in binding.parameters:
                if binding.name and _is_written_as(facts, facts.bindings[parameter].type, mention):
                    yield from _arguments(resolvers, Symbol(file, number), parameter, mention.is_certain)
        yield from (Conversion(file, it, mention.is_certain) for each in values for it in _alternatives(facts, each))


def _is_written_as(facts: Facts, type_: int, mention: Mention) -> bool:
    return type_ != NONE and mention.reference == facts.without_type_arguments(type_)


def _alternatives(facts: Facts, value: int) -> list[int]:
    expr = facts.exprs[value]
    return [it for each in expr.args for it in _alternatives(facts, each)] if expr.op is Op.EITHER else [value]


def _arguments(resolvers: Resolvers, function: Symbol, parameter: int, is_certain: bool) -> Iterator[Conversion]:
    wanted = function.file.facts.bindings[parameter]
    if wanted.has(Flag.REST):
        return
    uses = find_uses(resolvers, resolvers.project.everything, Subject.about(bare_target(function)), Limits())
    for use in uses.mentions:
        call = use.file.facts.exprs[use.reference].call if use.reference != NONE else NONE
        if call == NONE:
            continue
        pairs = resolvers(use.file).calls.match(function, use.file, use.file.facts.exprs[call]).pairs
        for argument in (argument for each, argument in pairs if each is wanted):
            values = _alternatives(use.file.facts, argument)
            yield from (Conversion(use.file, each, is_certain and use.is_certain) for each in values)
