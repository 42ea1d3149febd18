"""RE2, run in steps that are short enough to stop between.

A call into RE2 cannot be interrupted, and at worst it spends about ten nanoseconds on each instruction of the pattern
for each byte of the text. So the larger the pattern, the less text one call is given.
"""

from functools import cached_property
from typing import Any

import re2

from acdc_mcp.budget import Budget
from acdc_mcp.index.vocabulary import Search
from acdc_mcp.records import Record
from acdc_mcp.search.results import Span

_MOST_WORK = 100_000_000
"""Instructions times bytes in one call: about a second at worst."""
_MOST_MEMORY = 8 << 20
_ANYWHERE = re2._Anchor.UNANCHORED


def compile_re2(
    source: str | bytes, *, case_sensitive: bool = True, spans_lines: bool = False, most_memory: int = _MOST_MEMORY
) -> Any:
    options = re2.Options()
    options.log_errors, options.never_capture, options.never_nl = False, True, not spans_lines
    options.case_sensitive, options.max_mem = case_sensitive, most_memory
    try:
        return re2.compile(source, options)
    finally:
        re2.purge()  # its cache would keep 128 automata


class Matcher(Record):
    regex: Any
    """RE2 over UTF-8 bytes."""
    spans_lines: bool
    cost: int
    """The most instructions that one byte of text can take."""
    longest: int | None
    """The most bytes in a match, or None if there is no limit."""
    loose: "Matcher | None" = None
    """The same without its leading `\\b`. RE2 skips quickly only to the text that a pattern starts with."""

    @cached_property
    def _step(self) -> int:
        return _MOST_WORK // self.cost

    def search(self, text: Any, start: int, end: int, budget: Budget) -> Span | None:
        """The first match in `text[start:end]`. Anchors and word boundaries see the text outside that range too."""
        while end - start > self._step:
            line_end = -1 if self.spans_lines else text.rfind(b"\n", start, start + self._step)
            stop = line_end if line_end >= 0 else start + self._step
            found = self.search(text, start, stop, budget)
            if line_end < 0 and (self.spans_lines or not found):
                self._report_cut(budget)
            if found or budget.is_spent():
                return found
            # Pieces of one long line overlap by half, so only a match longer than that can fall between them.
            start = line_end + 1 if line_end >= 0 else start + self._step // 2
        span: Span = self.regex._regexp.Match(_ANYWHERE, text, start, end)[0]
        return span if span[0] >= 0 else None

    def searcher(self, budget: Budget) -> Search:
        """`search`, with the least overhead, for thousands of short ranges."""
        # The Python class around the compiled method takes three times as long as a short search.
        match, step, slowly = self.regex._regexp.Match, self._step, self.search

        def search(text: Any, start: int, end: int) -> Span | None:
            if end - start > step:
                return slowly(text, start, end, budget)
            span: Span = match(_ANYWHERE, text, start, end)[0]
            return span if span[0] >= 0 else None

        if self.loose is None:
            return search
        loosely = self.loose.searcher(budget)

        def search_by_loose(text: Any, start: int, end: int) -> Span | None:
            """Where the first loose match fails, the next ones often do too, so the rest is read strictly."""
            span = loosely(text, start, end)
            return span and search(text, span[0], end)

        return search_by_loose

    def _report_cut(self, budget: Budget) -> None:
        if self.longest is None or self.longest > self._step // 2:
            budget.omit(
                f"This pattern is so large that long {'files' if self.spans_lines else 'lines'} were searched in "
                f"pieces, so a match of over {self._step // 2} bytes may be missing. "
                "A shorter pattern, or one with lower repeat counts, reads them whole."
            )
