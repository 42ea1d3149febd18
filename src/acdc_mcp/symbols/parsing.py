"""Runs tree-sitter's parser and query within a time limit."""

from collections.abc import Iterator

from tree_sitter import Node, Parser, Point, QueryCursor

from acdc_mcp.symbols.grammars import Grammar
from acdc_mcp.symbols.guards import BracketDepth, without_long_chains
from acdc_mcp.symbols.time_limit import STOP_PARSING, STOP_QUERYING, STOP_READING, TimeLimit

Match = tuple[int, dict[str, list[Node]]]

_CHUNK_BYTES = 2048
_MAX_DEPTH = 120
_MAX_PENDING_MATCHES = 512
_MAX_SEPARATE_RANGES = 24


class _Reader:
    """Feeds the parser, and ends the text early if need be: cancelling the parse would lose the tree."""

    def __init__(self, text: bytes, time_limit: TimeLimit) -> None:
        self._text = without_long_chains(text)
        self._budget = time_limit
        self._depth = BracketDepth()
        self._checked = 0

    def read(self, offset: int, _: Point) -> bytes:
        end = offset + _CHUNK_BYTES
        if end > self._checked + _CHUNK_BYTES // 2 and self._checked < len(self._text):
            if self._budget.past(STOP_READING) or self._depth.too_deep_after(self._text[self._checked : end]):
                self._text = self._text[: self._checked + _CHUNK_BYTES // 2]
                self._budget.complete = False
            self._checked = end
        return self._text[offset:end]


def parse(grammar: Grammar, text: bytes, time_limit: TimeLimit) -> Node | None:
    """The root of the tree, of a prefix's tree if time ran short, or None if it ran out."""
    read = _Reader(text, time_limit).read
    try:
        root = Parser(grammar.syntax).parse(read, progress_callback=lambda *_: time_limit.past(STOP_PARSING)).root_node
    except ValueError:
        time_limit.complete = False
        return None
    if root.has_error:
        time_limit.complete = False
    return root


def all_matches(grammar: Grammar, root: Node, time_limit: TimeLimit) -> list[Match]:
    return _run(grammar, root, time_limit, (0, root.end_byte))


def matches_around(grammar: Grammar, root: Node, time_limit: TimeLimit, offsets: list[int]) -> Iterator[Match]:
    """At least the matches that enclose one of the ascending offsets, some of them more than once."""
    if grammar.open_ended_patterns:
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
