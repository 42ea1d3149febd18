"""A literal or a regular expression, ready to run over many lines at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import re2

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import printable
from acdc_mcp.search.exact import templates

_UNSUPPORTED = (
    (r"\(\?<[=!]", "a look-behind"),
    (r"\(\?[=!]", "a look-ahead"),
    (r"^invalid escape sequence: \\[1-9k]|\(\?P=", "a back-reference"),
    (r"\(\?>", "an atomic group"),
    (r"^missing \]", "an unclosed bracket"),
    (r"^missing \)", "an unclosed parenthesis"),
    (r"^unexpected \)", "an unopened parenthesis"),
)
_LINE_ANCHORS = {"^": "(?m:^)", r"\A": "(?m:^)", "$": "(?m:$)", r"\z": "(?m:$)"}


@dataclass(frozen=True)
class Pattern:
    regex: Any
    """RE2 over UTF-8 bytes. No match crosses a newline."""
    templates: frozenset[str]
    """See `templates`."""
    is_part_of_a_word: bool = False
    """Whether every word that holds the template is a match, so that the index alone has the answer."""

    def first_in_each_line(self, text: bytes) -> Iterator[tuple[int, int]]:
        at = 0
        while at < len(text) and (match := self.regex.search(text, at, len(text) - 1)):
            yield match.span()
            at = text.find(b"\n", match.end()) + 1


def compile_re2(source: str | bytes, *, case_sensitive: bool = True, literal: bool = False) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_nl = options.never_capture = True
    options.case_sensitive, options.literal = case_sensitive, literal
    try:
        return re2.compile(source, options)
    finally:
        re2.purge()  # its cache would keep 128 automata of up to 8 MB


def literal_pattern(text: str, *, case_sensitive: bool = False) -> Pattern:
    regex = compile_re2(_one_line(text).encode(), case_sensitive=case_sensitive, literal=True)
    is_part_of_a_word = not case_sensitive and re.fullmatch(r"\w+", text, re.ASCII) is not None
    return Pattern(regex, frozenset([templates.of_literal(_one_line(text))]), is_part_of_a_word)


def regex_pattern(source: str, *, case_sensitive: bool = False) -> Pattern:
    source = _one_line(source)
    try:
        compile_re2(source.encode(), case_sensitive=case_sensitive)
        tokens = templates.tokens(source)
        if r"\C" in tokens:
            raise re2.error(rb"invalid escape sequence: \C")
        by_line = "".join(_LINE_ANCHORS.get(token, token) for token in tokens)
        return Pattern(compile_re2(by_line.encode(), case_sensitive=case_sensitive), templates.of_regex(tokens))
    except re2.error as error:
        detail = printable(error.args[0].decode(errors="replace")[:200])
        construct = next((name for sign, name in _UNSUPPORTED if re.search(sign, detail)), "a mistake")
        raise UsageError(
            f"This regex has {construct}, which RE2 rejects ({detail}). "
            'Rewrite it, escape the special characters, or use mode="literal" to find the text as it stands.'
        ) from None


def word_pattern(name: str) -> Pattern:
    """A name, in its own letter case, where it is not part of a longer one."""
    before, after = (r"\b" if re.match(r"\w", end, re.ASCII) else "" for end in (name[0], name[-1]))
    regex = compile_re2(before.encode() + re2.escape(name.encode()) + after.encode())
    return Pattern(regex, frozenset([templates.of_literal(f" {name} ")]))


def _one_line(text: str) -> str:
    text = text.strip("\r\n")
    if "\n" in text:
        raise UsageError('An exact search matches within one line. Search for one of the lines, or use mode="ranked".')
    return text
