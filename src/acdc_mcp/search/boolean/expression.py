"""Reads a boolean query with Whoosh's parser, after refusing the mistakes that it would pass over in silence."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Any

from whoosh import query
from whoosh.qparser import QueryParser, plugins, syntax

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted

MOST_OPERANDS = 64
MOST_DEPTH = 16
_LONGEST = 4000
_EXAMPLE = 'Example: retry AND (kafka OR sqs) NOT test* NOT "import mock"'


class _Token(Enum):
    OPERAND = auto()
    OPEN = auto()
    CLOSE = auto()
    NOT = auto()
    INFIX = auto()


class _Quotes(plugins.TaggingPlugin):  # type: ignore[misc]
    """Keeps quoted text in one piece, with its quotes. Whoosh's own phrases would lose the punctuation."""

    expr = r'(?P<text>"(?:\\.|[^"\\\n])*"|“[^”\n]*”)'
    nodetype = syntax.WordNode


def _operator(word: str) -> str:
    return rf'(?<![^\s()"”]){word}(?![^\s()"“])'


_OPERATORS = plugins.OperatorsPlugin(
    And=_operator("AND"), Or=_operator("OR"), Not=_operator("NOT"), AndNot=None, AndMaybe=None, Require=None
)
_PARSER = QueryParser("operand", None, plugins=[_Quotes(), plugins.GroupPlugin(), _OPERATORS])


def parse_boolean(text: str) -> Any:
    """A tree of Whoosh's `And`, `Or` and `Not`. Each leaf is a `Term` whose text is one operand, as it was typed."""
    if len(text) > _LONGEST:
        raise UsageError(f"A boolean query takes at most {_LONGEST} characters.")
    nodes = [node for node in _PARSER.tag(text) if not node.is_ws()]
    if mistake := next(_mistakes(nodes), None):
        raise UsageError(f"This boolean query has {mistake}. {_EXAMPLE}")
    # Whoosh's simplifications assume that all leaves are plain terms, so they stay off.
    return _PARSER.parse(text, normalize=False)


def operands(tree: Any, is_wanted: bool = True) -> Iterator[tuple[str, bool]]:
    """Each operand, and whether holding it counts for a file and not against it."""
    if isinstance(tree, query.Term):
        yield tree.text, is_wanted
    for child in tree.children():
        yield from operands(child, is_wanted != isinstance(tree, query.Not))


def operator_of(tree: Any) -> str:
    """`AND`, `OR` or `NOT`, or nothing for an operand."""
    return {query.Term: "", query.Or: "OR", query.Not: "NOT"}.get(type(tree), "AND")


def unquoted(operand: str) -> str | None:
    """The text between an operand's quotes, or None if it has none."""
    if not re.fullmatch(_Quotes.expr, operand):
        return None
    return re.sub(r'\\(["\\])', r"\1", operand[1:-1]) if operand[0] == '"' else operand[1:-1]


def _token(node: Any) -> _Token:
    kinds = {
        plugins.GroupPlugin.OpenBracket: _Token.OPEN,
        plugins.GroupPlugin.CloseBracket: _Token.CLOSE,
        syntax.PrefixOperator: _Token.NOT,
        syntax.InfixOperator: _Token.INFIX,
    }
    return kinds.get(type(node), _Token.OPERAND)


def _mistakes(nodes: Sequence[Any]) -> Iterator[str]:
    tokens = [_token(node) for node in nodes]
    if tokens.count(_Token.OPERAND) > MOST_OPERANDS:
        yield f"more than {MOST_OPERANDS} words"
    depth = 0
    for place, (node, token) in enumerate(zip(nodes, tokens, strict=True)):
        before = tokens[place - 1] if place else _Token.OPEN
        after = tokens[place + 1] if place + 1 < len(tokens) else _Token.CLOSE
        depth += {_Token.OPEN: 1, _Token.CLOSE: -1}.get(token, 0)
        if depth < 0:
            yield "a ) that closes nothing. To find a bracket, put it in quotes"
        if depth > MOST_DEPTH:
            yield f"brackets more than {MOST_DEPTH} deep"
        if token is _Token.CLOSE and before is _Token.OPEN:
            yield 'empty brackets. To find a call, quote it: "close()"'
        if token is _Token.INFIX and before not in (_Token.OPERAND, _Token.CLOSE):
            yield f"nothing before {node.text}"
        if token in (_Token.INFIX, _Token.NOT) and after in (_Token.INFIX, _Token.CLOSE):
            yield f"nothing after {node.text}"
        if token is after is _Token.NOT:
            yield "NOT twice in a row"
        if token is _Token.OPERAND and unquoted(node.text) is None and re.search('["“”]', node.text):
            yield f'a quote that is not closed on its line, at {quoted(node.text)}. Inside quotes, write one as \\"'
        if token is _Token.OPERAND and unquoted(node.text) == "":
            yield "empty quotes"
    if depth:
        yield "a ( that is never closed. To find a bracket, put it in quotes"
    if not tokens:
        yield "no words"
