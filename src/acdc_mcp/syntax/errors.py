"""Where a grammar fails on a text, and in what way."""

import re
from typing import NamedTuple

from acdc_mcp.syntax.grammars import parser_language
from acdc_mcp.syntax.language import Language
from acdc_mcp.syntax.parsing import errors_in, parse
from acdc_mcp.syntax.preparing import hide_groups, prepare
from acdc_mcp.syntax.time_limit import TimeLimit


class ParseError(NamedTuple):
    at: int
    kind: tuple[str, ...]
    """The types of the nodes around it. Two uses of one form that the grammar lacks have the same."""


def parse_errors(language: Language, text: bytes) -> list[ParseError]:
    """None are known of a text that takes too long to parse."""
    time_limit = TimeLimit(len(text))
    code = hide_groups(re.compile(language.unknown_forms), text) if language.unknown_forms else text
    root = parse(parser_language(language), prepare(language, code), time_limit)
    if root is None or not time_limit.complete:
        return []
    found = []
    for error in errors_in(root):
        around = (error, error.parent, *error.children[:1])
        found.append(ParseError(error.start_byte, tuple(node.type for node in around if node)))
    return [] if found and language.dialect and not parse_errors(language.dialect, text) else found
