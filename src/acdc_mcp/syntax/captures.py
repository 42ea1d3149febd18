"""Turns a query's matches into extents. `docs/languages.md` lists the captures that a query may use."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from acdc_mcp.syntax.definitions import LOCAL, Extent
from acdc_mcp.syntax.grammars import Grammar
from acdc_mcp.syntax.parsing import Match
from acdc_mcp.syntax.qualified_name import MAX_NAME_LENGTH, split_name
from acdc_mcp.syntax.time_limit import STOP_LISTING, TimeLimit

_PARTS = frozenset({"name", "declarator", "qualifier", "body", "head"})
_STATEMENTS = frozenset({"if", "else", "for", "while", "switch", "catch", "return", "function"})
_MAX_DECORATORS = 200
_IMPORT = "import"
"""This capture claims a name that a later pattern would take for a definition."""


def extents_of(
    matches: Iterable[Match], grammar: Grammar, text: bytes, offset: int, has_errors: bool, time_limit: TimeLimit
) -> Iterator[Extent]:
    """`text` is what was parsed, and `offset` is where that lies in the file."""
    for pattern, captures in _first_for_each_name(matches):
        if time_limit.past(STOP_LISTING):
            return
        kind = next(capture for capture in captures if capture not in _PARTS and not capture.startswith("_"))
        node = captures[kind][0]
        if kind == _IMPORT:
            continue
        if kind == LOCAL:
            start, end = offset + node.start_byte, offset + node.end_byte
            yield Extent(LOCAL, (), start, start, start, start, end)
            continue
        name, kind = _name_and_kind(captures, kind)
        settings = grammar.settings[pattern]
        own_names = (fixed,) if (fixed := settings.get("name")) else _names(name, text)
        if not own_names or (has_errors and _is_misread(node, own_names[-1], kind)):
            continue
        qualifiers = [fixed] if (fixed := settings.get("qualifier")) else []
        qualifiers += [part for qualifier in captures.get("qualifier", ()) for part in _names(qualifier, text)]
        outer = _with_wrappers(node, grammar)
        yield Extent(
            kind=kind,
            names=(*qualifiers, *own_names),
            name_at=offset + name.end_byte - 1,
            first=offset + _start_of_decorators(outer, grammar, text),
            start=offset + outer.start_byte,
            signature_end=offset + _signature_end(node, captures),
            end=offset + outer.end_byte,
            open_ended="open-ended" in settings,
            is_member="member" in settings,
            name_length=name.end_byte - name.start_byte,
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


def _is_misread(node: Node, name: str, kind: str) -> bool:
    """After a syntax error, the parser may take `if (x) { }` for a method, or a function's locals for the file's."""
    parent = node.parent
    if parent is None:
        return False
    if name in _STATEMENTS:
        return name != "catch" or parent.has_error or parent.type != "class_body"
    is_stray = parent.is_error or (parent.parent is not None and parent.parent.is_error)
    return is_stray and kind in ("variable", "constant") and parent.start_point.column > 0


def _name_and_kind(captures: dict[str, list[Node]], kind: str) -> tuple[Node, str]:
    """C nests a name to any depth, as in `*(*name[2])(int)`, which a query cannot follow."""
    if "name" in captures:
        return captures["name"][0], kind
    node = captures["declarator"][0]
    is_function = False
    while node.type.endswith("_declarator") and node.named_child_count:
        if node.type != "parenthesized_declarator":
            is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node, "prototype" if is_function and kind in ("variable", "constant", "field") else kind


def _names(node: Node, text: bytes) -> tuple[str, ...]:
    if node.end_byte - node.start_byte > MAX_NAME_LENGTH:
        return ()
    return split_name(text[node.start_byte : node.end_byte].decode(errors="replace"))


def _with_wrappers(node: Node, grammar: Grammar) -> Node:
    while grammar.wrappers and (parent := node.parent) and parent.type in grammar.wrappers and not _is_group(parent):
        node = parent
    return node


def _is_group(wrapper: Node) -> bool:
    """Whether a wrapper belongs to no single member, as with Go's `const ( ... )` and JavaScript's `var a, b`."""
    return any(wrapper.child(index).type in ("(", ",") for index in range(min(wrapper.child_count, 4)))


def _start_of_decorators(node: Node, grammar: Grammar, text: bytes) -> int:
    if not grammar.decorators:
        return node.start_byte
    start = node.start_byte
    previous = node.prev_sibling
    for _ in range(_MAX_DECORATORS):
        if previous is None:
            break
        if previous.type in grammar.decorators and grammar.decorator_start.match(text, previous.start_byte):
            start = previous.start_byte
        elif not previous.is_extra:  # comments are extras
            break
        previous = previous.prev_sibling
    return start


def _signature_end(node: Node, captures: dict[str, list[Node]]) -> int:
    if "head" in captures:
        return captures["head"][0].end_byte
    if body := captures["body"][0] if "body" in captures else node.child_by_field_name("body"):
        return body.start_byte
    # Some grammars give the body no field name.
    last = node.child(node.child_count - 1) if node.child_count else node
    return last.start_byte if last.type.endswith(("_body", "block")) else node.end_byte
