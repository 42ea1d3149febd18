"""What a call's arguments tell: which parameters it gives, and which fields its keywords may name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from acdc_mcp.errors import UsageError
from acdc_mcp.facts.model import NONE, Binding, Expr, Facts, Flag, Kind, Op, Use
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.navigation.uses import Uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, quoted
from acdc_mcp.records import Record
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolver, Resolvers
from acdc_mcp.semantics.values import Object, Symbol

_CONDITION = re.compile(r"\s*(!?)\s*[$*]*([\w-]+)\s*(?:=\s*(\S.*))?", re.DOTALL)
_KEY = re.compile(r"""\A["':$]?[\w-]+["']?\s*(?:=>|[=:])""")


def keyword_uses(resolver: Resolver, file: File, name: str, fields: Sequence[Symbol]) -> Iterator[tuple[Expr, bool]]:
    """Finds the keywords and keys of this name that may mean one of the fields, each with whether it surely does.

    A keyword that a known parameter takes means that parameter. Any other goes to code that may set or read a field.
    """
    facts = file.facts
    if not any(each.op is Op.KEYWORD and each.name == name for each in facts.exprs):
        return
    for call in facts.exprs:
        if call.op not in (Op.CALL, Op.NEW):
            continue
        for number in _keys(facts, call.args, name):
            functions = _functions(resolver, file, call) if number in call.args else []
            pairs = (pair for each in functions for pair in resolver.calls.match(each, file, call).pairs)
            takers = [(parameter.at, parameter.end) for parameter, given in pairs if given == number]
            is_certain = any((each.binding.at, each.binding.end) in takers for each in fields)
            if is_certain or not takers:
                yield facts.exprs[number], is_certain


def _keys(facts: Facts, arguments: Sequence[int], name: str) -> Iterator[int]:
    """Finds the keywords with this name, also in the records and lists among the arguments."""
    waiting = list(arguments)
    while waiting:
        number = waiting.pop()
        expr = facts.exprs[number]
        if expr.op is Op.KEYWORD:
            waiting.append(expr.of)
            if expr.name == name:
                yield number
        elif expr.op in (Op.RECORD, Op.LIST):
            waiting += expr.args


def _functions(resolver: Resolver, file: File, call: Expr) -> list[Symbol]:
    """Finds what the call runs. A class without a constructor stands for the one that its fields imply."""
    classes = [it.symbol for it in resolver.types.of(file, call.of) if isinstance(it, Object) and it.level]
    return [each.symbol for each in resolver.calls.run_by(file, call)] or classes


class Passing(Record):
    """A condition on a call: `timeout`, `!timeout` or `verify=False`."""

    is_negated: bool
    parameter: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Passing":
        if not (found := _CONDITION.fullmatch(text)):
            raise UsageError(f"`passing` must be like timeout, !timeout or verify=False, and not {quoted(text)}.")
        return cls(bool(found[1]), found[2], _plain(found[3] or ""))

    def is_met(self, resolver: Resolver, file: File, call: Expr, functions: Sequence[Symbol]) -> bool | None:
        """`functions` are those that the call may run. The answer is None if the text of the call does not tell."""
        fitting = [each for each in functions if not resolver.calls.match(each, file, call).faults] or functions
        answers = {self._is_given(resolver, file, call, each) for each in fitting}
        answers = answers or {self._is_given(resolver, file, call, None)}
        if len(answers) > 1 or None in answers:
            return None
        return answers.pop() != self.is_negated

    def _is_given(self, resolver: Resolver, file: File, call: Expr, function: Symbol | None) -> bool | None:
        exprs = file.facts.exprs
        parameters = resolver.calls.parameters(function) if function else []
        pairs = resolver.calls.match(function, file, call).pairs if function else []
        arguments = [exprs[each] for each in call.args]
        given = [exprs[number] for parameter, number in pairs if parameter.name.lstrip("$") == self.parameter]
        is_open = False
        if all(each.name.lstrip("$") != self.parameter for each in parameters):
            # Then it is one of any keywords, or a key of the options, which come last.
            arguments += [exprs[it] for each in arguments if each.op is Op.RECORD for it in each.args]
            given = [each for each in arguments if each.op is Op.KEYWORD and each.name == self.parameter]
            options = [exprs[number] for parameter, number in pairs if parameter is parameters[-1]]
            is_open = any(each.op in (Op.NAME, Op.MEMBER, Op.CALL) for each in options)
        if given:
            return not self.value or any(_value(file, each) == self.value for each in given)
        return None if is_open or any(each.op is Op.SPREAD for each in arguments) else False


def calls_passing(resolvers: Resolvers, subject: Subject, uses: Uses, passing: Passing) -> tuple[Uses, Note]:
    """Keeps the calls that meet the condition. One that may meet it is kept too, but is no longer certain."""
    wanted = [each for each in subject.symbols if each.binding.kind in (Kind.FUNCTION, Kind.CLASS)]
    kept, unknown, others = [], 0, 0
    called, has_options = set(wanted), False
    for each in uses.mentions:
        if each.use is not Use.CALL:
            continue
        file, is_met = each.file, None
        if each.reference != NONE and (number := file.facts.exprs[each.reference].call) != NONE:
            call = file.facts.exprs[number]
            functions = (_functions(resolvers(file), file, call) if each.is_certain else []) or wanted
            called.update(functions)
            has_options |= any(file.facts.exprs[it].op is Op.RECORD for it in call.args)
            is_met = passing.is_met(resolvers(file), file, call, functions)
        if is_met is None:
            unknown += 1
            kept.append(each._replace(verdict=Verdict.POSSIBLE))
        elif is_met:
            kept.append(each)
        else:
            others += 1
    if called and not has_options:
        parameters = [it for each in called for it in resolvers(each.file).calls.parameters(each)]
        _check_parameter(subject.name.name, passing.parameter, parameters)
    note = f"`passing` left out {plural(others, 'call')}."
    if unknown:
        note += f" The arguments of {unknown} could not be told, so those are listed as possible."
    if not called:
        note += " Its parameters are not known, so only keywords count."
    return replace(uses, mentions=kept), note


def _check_parameter(function: str, name: str, parameters: Sequence[Binding]) -> None:
    """Refuses a name that no call could give, since every call would seem to leave it out."""
    names = dict.fromkeys(each.name.lstrip("$") for each in sorted(parameters, key=lambda it: it.at))
    if name not in names and not any(each.has(Flag.KEYWORD_REST) for each in parameters):
        takes = printable(", ".join(names)) or "none"
        raise UsageError(f"{quoted(function)} has no parameter {quoted(name)}. It takes: {takes}.")


def _value(file: File, argument: Expr) -> str:
    text = file.text[argument.start : argument.end].decode(errors="replace")
    return _plain(_KEY.sub("", text) if argument.op is Op.KEYWORD else text)


def _plain(value: str) -> str:
    """Spaces, the style of quotes and the braces of a JSX attribute make no difference."""
    return "".join(value.split()).replace("'", '"').removeprefix("{").removesuffix("}")
