"""The headings of reStructuredText."""

import re
from collections.abc import Iterator

from acdc_mcp.syntax.headings import Heading
from acdc_mcp.syntax.source_text import shorten
from acdc_mcp.syntax.time_limit import TimeLimit

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1++\s*+")


def headings(prose: str, _: TimeLimit) -> Iterator[Heading]:
    """A title is underlined, and perhaps overlined. Each style takes the next level when it first appears."""
    lines = prose.split("\n")
    levels: dict[tuple[str, bool], int] = {}
    for number, (above, title, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False), 1):
        if title.strip() and _RULE.fullmatch(below) and not _RULE.fullmatch(title):
            has_overline = above.rstrip() == below.rstrip()
            stands_alone = has_overline or not (title[0].isspace() or (above.strip() and not _RULE.fullmatch(above)))
            if stands_alone and len(below.rstrip()) >= min(len(title.strip()), 4):
                level = levels.setdefault((below[0], has_overline), len(levels) + 1)
                first_line = number - 1 if has_overline else number
                yield Heading(level, shorten(" ".join(title.split())), first_line, number)
