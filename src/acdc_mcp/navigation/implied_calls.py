"""Calls that do not spell the method's name: `g(1)` runs `__call__` in Python, and `g["a"]` runs `__getitem__`.

No word leads to them. They are sought in the files that name the class, or name something that gives an instance of it.
"""

from collections.abc import Collection

from acdc_mcp.facts.model import NONE, UNKNOWN, Expr, Kind, Op, Use
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Function, Object, Symbol, TypeVariable


def implied_calls(resolvers: Resolvers, file: File, method: str) -> list[tuple[int, Expr]]:
    """Gives each such call of an instance: its nearest reference, and the member that it would have spelled."""
    resolver, found = resolvers(file), list[tuple[int, Expr]]()
    exprs, op = file.facts.exprs, Op.CALL if method == resolver.rules.call_method else Op.INDEX
    for expr in exprs:
        if expr.op is op and expr.use is Use.READ:
            reference = expr.of
            while reference > UNKNOWN and exprs[reference].at == NONE:
                reference = exprs[reference].of
            is_instance = any(
                isinstance(it, Object | TypeVariable) and not it.level for it in resolver.types.of(file, expr.of)
            )
            if reference > UNKNOWN and is_instance:
                found.append((reference, Expr(Op.MEMBER, method, expr.of, exprs[reference].at, use=Use.CALL)))
    return found


def carriers(resolvers: Resolvers, file: File, word: str, classes: Collection[Symbol]) -> list[str]:
    """Names what the file declares with this word, and other files can get one of the classes or an instance from."""
    resolver, found = resolvers(file), []
    places = [file.facts.exprs[each].at for each in file.header.references.get(word, ())]
    for number, binding in enumerate(file.facts.bindings):
        symbol = Symbol(file, number)
        has_word = binding.kind is Kind.IMPORT or any(binding.start <= at < binding.end for at in places)
        if binding.name and has_word and resolver.names.is_exported(symbol):
            values = resolver.types.of_referents(resolver.names.ends([Found(symbol)], Use.READ))
            functions = (each.options[0] for each in values if isinstance(each, Function))
            values += tuple(it for each in functions for it in resolver.calls.returned(each))
            if any(any(resolver.members.seen_as(values, each)) for each in classes):
                found.append(binding.name)
    return found
