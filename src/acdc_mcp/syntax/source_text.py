"""Reads lines, doc comments and signatures out of a file's text, given byte offsets."""

import re

from acdc_mcp.syntax.definitions import Extent

MAX_SIGNATURE_LENGTH = 200

_WINDOW = 2000
"""How far to look from a definition, so that the work for each is bounded even on one huge line."""
_MAX_COMMENT_BYTES = 50_000
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_STRING_OR_COMMENT = {
    "//": re.compile(rf"({_STRING})|(?<!\S)//.*|/\*(?s:.*?)(?:\*/|\Z)|\\\n|\n[ \t]*#[ \t]*(?:if|el|endif).*"),
    "#": re.compile(rf"({_STRING})|(?<!\S)#.*|\\\n"),
    "--": re.compile(rf"({_STRING})|(?<!\S)--.*"),
}
_ARGUMENTS = rb"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_AT_SIGN = rb"@(?!(?:interface|typep?|opaque|(?:macro)?callback) )[\w.:]++(?:%s)?" % _ARGUMENTS
_DECORATORS = re.compile(rb"(?:\s*+(?:%s|#?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|(?://|#).*+))*+" % _AT_SIGN)
_SPACE_IN_BRACKETS = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


class SourceText:
    def __init__(self, text: bytes, comment: str, *, is_schema: bool = False) -> None:
        self.text = text
        self.is_schema = is_schema
        """If so, a function's qualifier names a schema, and not a class."""
        self._comment = comment
        self._offset = 0
        self._line = 1

    def line_at(self, offset: int) -> int:
        """Counts from the last offset asked for, which is near, so that no table of lines is needed."""
        if offset >= self._offset:
            self._line += self.text.count(b"\n", self._offset, offset)
        else:
            self._line -= self.text.count(b"\n", offset, self._offset)
        self._offset = offset
        return self._line

    def last_line(self, extent: Extent) -> int:
        """Some nodes take in the blank lines after them."""
        start = max(extent.name_at, extent.end - _WINDOW)
        return self.line_at(start + max(len(self.text[start : extent.end].rstrip()) - 1, 0))

    def start_of_comments(self, offset: int) -> int:
        """Finds where the comments directly above `offset` start. If there are none it gives `offset`."""
        start = self._start_of_line(offset)
        # Words may come first: the C preprocessor's step hides `__init` and the like from the parser.
        if start is None or not re.fullmatch(rb"[\w\s]*", self.text[start:offset]):
            return offset
        while start and offset - start < _MAX_COMMENT_BYTES and (above := self._comment_above(start)) is not None:
            start = above
        return start

    def signature(self, extent: Extent) -> str:
        text = self._head(extent).decode(errors="ignore")
        text = _STRING_OR_COMMENT[self._comment].sub(lambda match: match[1] or " ", text)
        line = " ".join(text.split())
        if "\n" in text:
            line = _SPACE_IN_BRACKETS.sub("", line)
        # What leads to the body is dropped, unless it is the name itself, as in `operator=`.
        if not line.endswith(extent.names[-1]):
            line = line.removesuffix("=>").rstrip(" {:;=")
        return line or extent.names[-1]

    def _head(self, extent: Extent) -> bytes:
        start = self._after_decorators(extent)
        head = self.text[start : min(extent.signature_end, start + _WINDOW)]
        # In `typedef struct { ... } name` the body comes before the name.
        opening = head.find(b"{", 0, extent.name_at - start)
        closing = self.text.rfind(b"}", max(start, extent.name_at - _WINDOW), extent.name_at)
        if 0 <= opening < closing - start:
            return head[:opening] + b"{ ... " + self.text[closing : min(extent.signature_end, closing + _WINDOW)]
        return head

    def _after_decorators(self, extent: Extent) -> int:
        decorators = _DECORATORS.match(self.text, extent.start, min(extent.name_at, extent.start + _MAX_COMMENT_BYTES))
        start = decorators.end() if decorators else extent.start
        return extent.start if start >= extent.name_at and self.text[extent.start] in b"#@" else start

    def _start_of_line(self, offset: int) -> int | None:
        newline = self.text.rfind(b"\n", max(offset - _WINDOW, 0), offset)
        return newline + 1 if newline >= 0 or offset <= _WINDOW else None

    def _comment_above(self, line_start: int) -> int | None:
        start = self._start_of_line(line_start - 1)
        if start is None:
            return None
        line = self.text[start:line_start].strip()
        if line.startswith(self._comment.encode()):
            # A shebang and Rust's `//!` describe the file. `# %` starts a notebook's cell, or one of its commands.
            return None if line.startswith((b"#!", b"//!", b"# %")) else start
        if self._comment != "//" or not line.endswith(b"*/"):
            return None
        return self._block_comment_before(line_start)

    def _block_comment_before(self, end: int) -> int | None:
        floor = max(end - _MAX_COMMENT_BYTES, 0)
        opening = self.text.rfind(b"/*", floor, end)
        while opening >= 0 and (start := self._start_of_line(opening)) is not None:
            before = self.text[start:opening].strip()
            if not before:
                return start
            if not before.startswith((b"* ", b"/*")):
                return None
            # A `/*` within the comment's own text, such as a glob.
            opening = self.text.rfind(b"/*", floor, opening)
        return None


def shorten(line: str) -> str:
    return line if len(line) <= MAX_SIGNATURE_LENGTH else line[: MAX_SIGNATURE_LENGTH - 1] + "…"
