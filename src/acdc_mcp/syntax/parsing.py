"""Runs tree-sitter's parser and query within a time limit.

If a text ends deep inside an ambiguous construct, tree-sitter unwinds every reading of it in one step that never
checks the clock. Four kilobytes of `a /* a /* a` cost Python's grammar 300 MB that way, and the cost is quadratic.
So the two known shapes of such text, deep brackets and endless chains of operators, are kept from the parser.
"""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser, Point, QueryCursor

from acdc_mcp.syntax.grammars import Grammar
from acdc_mcp.syntax.time_limit import STOP_PARSING, STOP_QUERYING, STOP_READING, TimeLimit

Match = tuple[int, dict[str, list[Node]]]

_CHUNK_BYTES = 2048
_MAX_DEPTH = 120
_MAX_PENDING_MATCHES = 512
_MAX_SEPARATE_RANGES = 24
_MAX_OPEN_BRACKETS = 3000
_STRAY_BRACKETS_PER_CHUNK = 32
"""Comparisons, strings and comments leave some open in any long file."""
_MAX_CHAIN = 120
_OPERATORS = b"*&<|^?:!~+-/%@="
_CHAIN_ENDS = b"\n,;"
_ONLY_CHAINS = (
    bytes.maketrans(_OPERATORS, b"*" * len(_OPERATORS)),
    bytes(set(range(256)) - set(_OPERATORS + _CHAIN_ENDS)),
)
_NO_OPERATORS = bytes.maketrans(_OPERATORS, b" " * len(_OPERATORS))
_LONG_STRETCH = re.compile(rb"(?<![^\n,;])[^\n,;]{%d,}+" % (2 * _MAX_CHAIN))


class _Reader:
    """Feeds the parser, and ends the text early if need be: cancelling the parse would lose the tree."""

    def __init__(self, text: bytes, time_limit: TimeLimit) -> None:
        self._text = _without_long_chains(text)
        self._time_limit = time_limit
        self._depth = _BracketDepth()
        self._checked = 0

    def read(self, offset: int, _: Point) -> bytes:
        end = offset + _CHUNK_BYTES
        if end > self._checked + _CHUNK_BYTES // 2 and self._checked < len(self._text):
            if self._time_limit.past(STOP_READING) or self._depth.too_deep_after(self._text[self._checked : end]):
                self._text = self._text[: self._checked + _CHUNK_BYTES // 2]
                self._time_limit.complete = False
            self._checked = end
        return self._text[offset:end]


def parse(language: Language, text: bytes, time_limit: TimeLimit) -> Node | None:
    """The root of the tree, of a prefix's tree if time ran short, or None if it ran out."""
    read = _Reader(text, time_limit).read
    try:
        return Parser(language).parse(read, progress_callback=lambda *_: time_limit.past(STOP_PARSING)).root_node
    except ValueError:
        time_limit.complete = False
        return None


def errors_in(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        else:
            pending += [child for child in node.children if child.has_error]


def all_matches(grammar: Grammar, root: Node, time_limit: TimeLimit) -> list[Match]:
    return _run(grammar, root, time_limit, (0, root.end_byte))


def matches_around(grammar: Grammar, root: Node, time_limit: TimeLimit, offsets: list[int]) -> Iterator[Match]:
    """Finds at least the matches that enclose one of the ascending offsets, some of them more than once."""
    if grammar.has_open_ends:
        # The node of `namespace A;` ends before what it holds.
        yield from _run(grammar, root, time_limit, (0, offsets[-1] + 1), max_depth=1)
    if len(offsets) > _MAX_SEPARATE_RANGES:
        yield from _run(grammar, root, time_limit, (offsets[0], offsets[-1] + 1))
        return
    for offset in offsets:
        yield from _run(grammar, root, time_limit, (offset, offset + 1))


def _run(
    grammar: Grammar, root: Node, time_limit: TimeLimit, span: tuple[int, int], max_depth: int = _MAX_DEPTH
) -> list[Match]:
    if time_limit.past(STOP_QUERYING):
        return []
    cursor = QueryCursor(grammar.query, match_limit=_MAX_PENDING_MATCHES)
    cursor.set_max_start_depth(max_depth)
    cursor.set_byte_range(*span)
    matches = cursor.matches(root, progress_callback=lambda _: time_limit.past(STOP_QUERYING))
    if cursor.did_exceed_match_limit:
        time_limit.complete = False
    return matches


class _BracketDepth:
    """A rough count of the brackets left open by the chunks seen so far."""

    def __init__(self) -> None:
        self._open = [0, 0]

    def too_deep_after(self, chunk: bytes) -> bool:
        brackets = sum(map(chunk.count, b"([{")) - sum(map(chunk.count, b")]}"))
        angles = chunk.count(b"<") - 2 * chunk.count(b"<<") - chunk.count(b">")
        for index, surplus in enumerate((brackets, angles)):
            self._open[index] = max(self._open[index] + surplus - _STRAY_BRACKETS_PER_CHUNK, 0)
        return max(self._open) > _MAX_OPEN_BRACKETS


def _without_long_chains(text: bytes) -> bytes:
    """Blanks the middle operators of endless expressions. In a string or comment that changes nothing."""
    if b"*" * (2 * _MAX_CHAIN) not in text.translate(*_ONLY_CHAINS):
        return text
    return _LONG_STRETCH.sub(_thin_out, text)


def _thin_out(stretch: re.Match[bytes]) -> bytes:
    text = stretch[0]
    if len(text.translate(*_ONLY_CHAINS)) < 2 * _MAX_CHAIN:
        return text
    return text[:_MAX_CHAIN] + text[_MAX_CHAIN:-_MAX_CHAIN].translate(_NO_OPERATORS) + text[-_MAX_CHAIN:]
