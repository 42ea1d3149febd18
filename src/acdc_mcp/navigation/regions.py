"""Tells whether a place in a file is in code, in a string or in a comment."""

import re
from bisect import bisect_right
from functools import cached_property

from acdc_mcp.facts.model import Region
from acdc_mcp.semantics.project import File
from acdc_mcp.syntax.blanking import only_code, strings_and_comments

_COMMENT_START = re.compile(rb'/[/*]|#(?!#*")|--|=begin')
_DOCSTRING = re.compile(rb'(?m)^[ \t]*+"""')


class Regions:
    def __init__(self, file: File, *, may_parse: bool = True) -> None:
        """Where the file has no facts or may not be parsed, its language's tokens decide, which is far quicker."""
        self._file, self._has_facts = file, may_parse and file.has_facts

    @cached_property
    def code(self) -> bytes:
        """The text, with spaces in place of its comments and strings."""
        return only_code(self._file.traits.tokens, self._file.text)

    @cached_property
    def _token_starts(self) -> list[int]:
        return [each.start() for each in strings_and_comments(self._file.traits.tokens, self._file.text)]

    def at(self, at: int) -> Region:
        if self._has_facts and not self._file.facts.is_unread(at):
            return self._file.facts.region_at(at)
        if self.code[at] != ord(" "):
            return Region.CODE
        text, start = self._file.text, self._token_starts[bisect_right(self._token_starts, at) - 1]
        is_docstring = _DOCSTRING.fullmatch(text, text.rfind(b"\n", 0, start) + 1, start + 3)
        return Region.COMMENT if is_docstring or _COMMENT_START.match(text, start) else Region.STRING
