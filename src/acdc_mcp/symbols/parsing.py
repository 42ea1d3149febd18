"""Runs tree-sitter's parser and query within a budget."""

from collections.abc import Iterator

from tree_sitter import Node, Parser, Point, QueryCursor

from acdc_mcp.symbols.budget import STOP_PARSING, STOP_QUERYING, STOP_READING, Budget
from acdc_mcp.symbols.grammars import Grammar

Match = tuple[int, dict[str, list[Node]]]

_CHUNK_BYTES = 2048
_MAX_DEPTH = 120
_MAX_PENDING_MATCHES = 512
_MAX_SEPARATE_RANGES = 24


def parse(grammar: Grammar, text: bytes, budget: Budget) -> Node | None:
    """The root of the tree, of a prefix's tree if time ran short, or None if it ran out."""
    end = len(text)
    served = 0

    def read(offset: int, _: Point) -> bytes:
        nonlocal end, served
        if offset >= served and budget.past(STOP_READING):
            # Cancelling would lose the tree; an early end of file keeps what was read.
            end = served
        chunk = text[offset : min(offset + _CHUNK_BYTES, end)]
        served = max(served, offset + len(chunk))
        return chunk

    try:
        root = Parser(grammar.syntax).parse(read, progress_callback=lambda *_: budget.past(STOP_PARSING)).root_node
    except ValueError:
        budget.complete = False
        return None
    if root.has_error:
        budget.complete = False
    return root


def all_matches(grammar: Grammar, root: Node, budget: Budget) -> list[Match]:
    return _run(grammar, root, budget, (0, root.end_byte))


def matches_around(grammar: Grammar, root: Node, budget: Budget, offsets: list[int]) -> Iterator[Match]:
    """At least the matches that enclose one of the ascending offsets, some of them more than once."""
    if grammar.open_ended_patterns:
        # The node of `namespace A;` ends before what it holds.
        yield from _run(grammar, root, budget, (0, offsets[-1] + 1), max_depth=1)
    if len(offsets) > _MAX_SEPARATE_RANGES:
        yield from _run(grammar, root, budget, (offsets[0], offsets[-1] + 1))
        return
    for offset in offsets:
        yield from _run(grammar, root, budget, (offset, offset + 1))


def _run(
    grammar: Grammar, root: Node, budget: Budget, span: tuple[int, int], max_depth: int = _MAX_DEPTH
) -> list[Match]:
    if budget.past(STOP_QUERYING):
        return []
    cursor = QueryCursor(grammar.query, match_limit=_MAX_PENDING_MATCHES)
    cursor.set_max_start_depth(max_depth)
    cursor.set_byte_range(*span)
    matches = cursor.matches(root, progress_callback=lambda _: budget.past(STOP_QUERYING))
    if cursor.did_exceed_match_limit:
        budget.complete = False
    return matches
