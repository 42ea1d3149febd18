"""Gives a call's arguments to a function's parameters, by position and keyword. Types play no part."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from acdc_mcp.facts.model import Binding, Expr, Facts, Flag, Op

_ANY_NUMBER = Flag.REST | Flag.KEYWORD_REST
_NOT_REQUIRED = Flag.OPTIONAL | _ANY_NUMBER


class Fault(Enum):
    TOO_MANY = auto()
    MISSING = auto()
    UNKNOWN_KEYWORD = auto()
    GIVEN_TWICE = auto()


class ArgumentMatch(NamedTuple):
    pairs: list[tuple[Binding, int]]
    """Each pair is a parameter, and the number of an argument that it takes."""
    faults: list[tuple[Fault, str]]
    """Each fault comes with the name of its parameter or keyword, if any. What a spread could mend is no fault."""


def match_arguments(parameters: Sequence[Binding], facts: Facts, arguments: Sequence[int]) -> ArgumentMatch:
    free = [each for each in parameters if not each.has(Flag.KEYWORD_ONLY | Flag.KEYWORD_REST)]
    by_keyword = {it.name: it for it in parameters if not it.has(Flag.POSITIONAL_ONLY | Flag.REST | Flag.KEYWORD_REST)}
    pairs: list[tuple[Binding, int]] = []
    faults: list[tuple[Fault, str]] = []
    is_spread = False
    for number in arguments:
        argument = facts.exprs[number]
        if argument.op is Op.SPREAD:
            is_spread = True
        elif argument.op is Op.KEYWORD:
            if parameter := by_keyword.get(argument.name):
                if any(parameter is taken for taken, _ in pairs):
                    faults.append((Fault.GIVEN_TWICE, argument.name))
                pairs.append((parameter, number))
            elif not any(each.has(Flag.KEYWORD_REST) for each in parameters):
                faults.append((Fault.UNKNOWN_KEYWORD, argument.name))
        elif not free:
            faults.append((Fault.TOO_MANY, ""))
        elif not is_spread:
            pairs.append((free[0] if free[0].has(Flag.REST) else free.pop(0), number))
    if not is_spread:
        required = (each for each in parameters if not each.has(_NOT_REQUIRED))
        faults += [(Fault.MISSING, each.name) for each in required if all(each is not it for it, _ in pairs)]
    return ArgumentMatch(pairs, list(dict.fromkeys(faults)))


def takes_all(parameters: Sequence[Binding], others: Sequence[Binding]) -> bool:
    """Whether they take as few arguments as the others do, and as many."""
    least, others_least = (sum(not it.has(_NOT_REQUIRED) for it in each) for each in (parameters, others))
    return least <= others_least and (len(parameters) >= len(others) or any(it.has(_ANY_NUMBER) for it in parameters))


def callee_of(facts: Facts, call: Expr) -> Expr:
    """Gives what is called, without its type arguments: the `f` of `f<T>(x)`."""
    return facts.exprs[facts.without_type_arguments(call.of)]
