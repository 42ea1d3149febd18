"""Turns a query's matches into marks. `docs/languages.md` lists the captures that a query may use."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from acdc_mcp.symbols.grammars import Grammar
from acdc_mcp.symbols.marks import LOCAL, Mark
from acdc_mcp.symbols.parsing import Match
from acdc_mcp.symbols.qualified_name import MAX_NAME_LENGTH, split_name
from acdc_mcp.symbols.time_limit import STOP_LISTING, TimeLimit

_PARTS = frozenset({"name", "declarator", "qualifier", "body"})
_MAX_DECORATORS = 200


def marks_of(
    matches: Iterable[Match], grammar: Grammar, text: bytes, offset: int, time_limit: TimeLimit
) -> Iterator[Mark]:
    """`text` is what was parsed, and `offset` is where that lies in the file."""
    for pattern, captures in _first_for_each_name(matches):
        if time_limit.past(STOP_LISTING):
            return
        kind = next(capture for capture in captures if capture not in _PARTS and not capture.startswith("_"))
        node = captures[kind][0]
        if kind == LOCAL:
            start, end = offset + node.start_byte, offset + node.end_byte
            yield Mark(LOCAL, (), start, start, start, start, end)
            continue
        name, kind = _name_and_kind(captures, kind)
        own_names = (grammar.fixed_names[pattern],) if pattern in grammar.fixed_names else _names(name, text)
        if not own_names:
            continue
        qualifiers = [part for qualifier in captures.get("qualifier", ()) for part in _names(qualifier, text)]
        outer = _with_wrappers(node, grammar)
        yield Mark(
            kind=kind,
            names=(*qualifiers, *own_names),
            name_at=offset + name.end_byte - 1,
            first=offset + _start_of_decorators(outer, grammar),
            start=offset + outer.start_byte,
            signature_end=offset + _signature_end(node, captures),
            end=offset + outer.end_byte,
            open_ended=pattern in grammar.open_ended_patterns,
        )


def item_spans(matches: Iterable[Match]) -> list[tuple[int, int]]:
    """The insides of the `@items` nodes, which hold code that the grammar leaves unparsed."""
    nodes = (node for _, captures in matches for node in captures.get("items", ()))
    return sorted({(node.start_byte + 1, node.end_byte - 1) for node in nodes})


def _first_for_each_name(matches: Iterable[Match]) -> Iterable[Match]:
    """Where patterns overlap, the one that comes first in the query file wins."""
    best: dict[tuple[bool, int], Match] = {}
    for match in matches:
        pattern, captures = match
        if nodes := captures.get("name") or captures.get("declarator") or captures.get(LOCAL):
            key = (LOCAL in captures, nodes[0].id)
            if key not in best or pattern < best[key][0]:
                best[key] = match
    return best.values()


def _name_and_kind(captures: dict[str, list[Node]], kind: str) -> tuple[Node, str]:
    """C nests a name to any depth, as in `*(*name[2])(int)`, which a query cannot follow."""
    if "name" in captures:
        return captures["name"][0], kind
    node = captures["declarator"][0]
    callable_ = False
    while node.type.endswith("_declarator") and node.named_child_count:
        if node.type != "parenthesized_declarator":
            callable_ = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node, "prototype" if callable_ and kind in ("variable", "constant", "field") else kind


def _names(node: Node, text: bytes) -> tuple[str, ...]:
    if node.end_byte - node.start_byte > MAX_NAME_LENGTH:
        return ()
    return split_name(text[node.start_byte : node.end_byte].decode(errors="replace"))


def _with_wrappers(node: Node, grammar: Grammar) -> Node:
    while grammar.wrappers and (parent := node.parent) and parent.type in grammar.wrappers and not _is_group(parent):
        node = parent
    return node


def _is_group(wrapper: Node) -> bool:
    """As Go's `const ( ... )` and JavaScript's `var a, b` are: the wrapper belongs to no single member."""
    return any(wrapper.child(index).type in ("(", ",") for index in range(min(wrapper.child_count, 4)))


def _start_of_decorators(node: Node, grammar: Grammar) -> int:
    start = node.start_byte
    previous = node.prev_sibling if grammar.decorators else None
    for _ in range(_MAX_DECORATORS):
        if previous is None or not (previous.is_extra or previous.type in grammar.decorators):
            break
        if not previous.is_extra:
            start = previous.start_byte
        previous = previous.prev_sibling
    return start


def _signature_end(node: Node, captures: dict[str, list[Node]]) -> int:
    if body := captures["body"][0] if "body" in captures else node.child_by_field_name("body"):
        return body.start_byte
    # Some grammars give the body no field name.
    last = node.child(node.child_count - 1) if node.child_count else node
    return last.start_byte if last.type.endswith(("_body", "block")) else node.end_byte
