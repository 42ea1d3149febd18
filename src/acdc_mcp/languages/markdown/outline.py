"""The headings of Markdown."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from acdc_mcp.syntax.headings import Heading
from acdc_mcp.syntax.source_text import shorten
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *+\n(?:.*+\n)*?(?:\1|\.\.\.) *+\n")


def headings(prose: str, time_limit: TimeLimit) -> Iterator[Heading]:
    def stop_if_late(state: StateBlock, _start: int, end: int, _is_silent: bool) -> bool:
        if is_late := time_limit.past(STOP_READING):
            state.line = end
        return is_late

    if front_matter := _FRONT_MATTER.match(prose):
        prose = "\n" * front_matter[0].count("\n") + prose[front_matter.end() :]
    parser = MarkdownIt("commonmark").disable(["inline", "reference"])
    parser.block.ruler.before("code", "time_limit", stop_if_late)
    tokens = parser.parse(prose.replace("\r", " "))  # to us, only a newline ends a line
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and (title := " ".join(tokens[place + 1].content.split())):
            level, line = int(token.tag[1]), token.map[0] + 1
            yield Heading(level, shorten(title), line, line, "#" * level + " ")
