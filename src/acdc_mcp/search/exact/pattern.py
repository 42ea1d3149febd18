"""A literal or a regular expression, checked and ready to run over many lines at once."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import re2

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.analysis import has_odd_case
from acdc_mcp.index.vocabulary import Search
from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.exact import syntax, templates
from acdc_mcp.search.exact.matcher import Matcher, compile_re2
from acdc_mcp.search.results import Span

_UNSUPPORTED = (
    (r"\(\?<[=!]", "a look-behind"),
    (r"\(\?[=!]", "a look-ahead"),
    (r"^invalid escape sequence: \\[1-9k]|\(\?P=", "a back-reference"),
    (r"\(\?>", "an atomic group"),
    (r"^missing \]", "an unclosed bracket"),
    (r"^missing \)", "an unclosed parenthesis"),
    (r"^unexpected \)", "an unopened parenthesis"),
    (r"^no argument for repetition operator: \*", "a `*` with nothing to repeat (any text is `.*`)"),
)
_LINE_ANCHORS = {"^": "(?m:^)", "$": "(?m:$)"}
_FILE_ANCHORS_AS_LINE_ANCHORS = {r"\A": "(?m:^)", r"\z": "(?m:$)"}
_PLAIN_LETTERS = {letter: f"(?-i:[{letter.upper()}{letter.lower()}])" for letter in "kKsS"}
"""Two characters outside ASCII fold into these. While RE2 must allow for them, it skips ahead five times as slowly."""

# RE2 limits the memory of a compiled pattern, but not of the parsed one, which these two constructs can blow up.
_MOST_REPEATS = 4000
_MOST_UNICODE_CLASSES = 100
_MOST_PROGRAM_MEMORY = 1 << 20
"""Room for about 85,000 instructions."""
_LONGEST_CHARACTER = 4
_SKIPPED_BY = 10
"""RE2 skips ahead by no more than the first few characters of a pattern."""


class Pattern(Record):
    source: str
    """The pattern as the query has it."""
    is_regex: bool
    case_sensitive: bool
    matcher: Matcher
    plain_matcher: Matcher
    """For text without the Kelvin sign and the long s. See `_PLAIN_LETTERS`."""
    templates: frozenset[str]
    """What a match tells about the words around it, which narrows the search. See the module `templates`."""
    is_within_a_word: bool = False
    """Whether it ignores case and matches only inside words, so that the index alone has the answer."""

    @property
    def spans_lines(self) -> bool:
        """Whether a match may cross line ends. It never does unless the pattern spells one out."""
        return self.matcher.spans_lines

    def first_in_each_line(self, text: bytes, budget: Budget | None = None) -> Iterator[Span]:
        """For each line that a match touches, the part that the first one covers. `text` ends with a newline."""
        budget = budget or Budget(math.inf)
        search = (self.matcher if has_odd_case(text) else self.plain_matcher).searcher(budget)
        return (self._across_lines if self.spans_lines else self._within_lines)(text, search, budget)

    def _within_lines(self, text: bytes, search: Search, budget: Budget) -> Iterator[Span]:
        at = 0
        while at < len(text) and (span := search(text, at, len(text) - 1)):
            yield span
            at = text.find(b"\n", span[1]) + 1
            if at < len(text) and budget.is_spent():
                return

    def _across_lines(self, text: bytes, search: Search, budget: Budget) -> Iterator[Span]:
        at = unreported = 0
        while (span := search(text, at, len(text))) and span[0] < len(text):
            start, end = span
            at = max(end, start + 1)
            while unreported < at:
                start = max(start, unreported)
                unreported = text.find(b"\n", start) + 1 or len(text)
                yield start, min(end, unreported - 1)
            if at >= len(text) or budget.is_spent():
                return


def literal_pattern(source: str, *, case_sensitive: bool = False) -> Pattern:
    """An accented letter matches whether it is stored as one character or as two."""
    text = _as_indexed(source)
    spans_lines = "\n" in text
    forms = spellings(text.encode())
    either = b"|".join(map(re2.escape, forms))
    regex = compile_re2(either, case_sensitive=case_sensitive, spans_lines=spans_lines)
    # However long a literal is, RE2 follows it only from each place where its start recurs.
    folded = text.casefold()
    cost = min(regex.programsize, 32 * (1 + folded.count(folded[:8])))
    matcher = Matcher(regex, spans_lines, cost, _LONGEST_CHARACTER * max(len(form.decode()) for form in forms))
    is_within_a_word = not case_sensitive and re.fullmatch(r"\w+", text, re.ASCII) is not None
    its_templates = frozenset(templates.of_literal(form.decode()) for form in forms)
    plain = matcher
    if not case_sensitive and text.isascii() and re.search("[ks]", folded[:_SKIPPED_BY]):
        plain = replace(matcher, regex=_plain_regex(text, spans_lines))
    return Pattern(text, False, case_sensitive, matcher, plain, its_templates, is_within_a_word)


def fragment_matcher(fragment: bytes) -> Matcher:
    """Finds a fragment among the index's words. RE2 skips ahead sooner where it ignores case, as it may there."""
    return Matcher(_plain_regex(fragment.decode(), spans_lines=True), True, 1, len(fragment))


def _plain_regex(text: str, spans_lines: bool) -> Any:
    source = "".join(_PLAIN_LETTERS.get(each, each) for each in re2.escape(text))
    return compile_re2(source.encode(), case_sensitive=False, spans_lines=spans_lines)


def regex_pattern(source: str, *, case_sensitive: bool = False) -> Pattern:
    source = _as_indexed(source)
    tokens = _checked_tokens(source, case_sensitive)
    spans_lines = any(map(syntax.names_a_line_end, tokens))
    if spans_lines:
        # The index has no carriage return before a newline.
        pairs = pairwise([*tokens, ""])
        tokens = syntax.tokens("".join(r"\r?" if pair == (r"\r", r"\n") else pair[0] for pair in pairs))
    anchors = _LINE_ANCHORS if spans_lines else _LINE_ANCHORS | _FILE_ANCHORS_AS_LINE_ANCHORS

    def matcher_with(replacements: dict[str, str]) -> Matcher:
        by_line = "".join(replacements.get(token, token) for token in tokens).encode()
        regex = compile_re2(by_line, case_sensitive=case_sensitive, spans_lines=spans_lines)
        matcher = Matcher(regex, spans_lines, regex.programsize, _longest_match(tokens, regex.programsize))
        if tokens[:1] == [r"\b"] and tokens[1:2] and tokens[1].isalnum() and not spans_lines:
            loose = compile_re2(by_line.removeprefix(rb"\b"), case_sensitive=case_sensitive)
            return replace(matcher, loose=replace(matcher, regex=loose))
        return matcher

    matcher = plain = matcher_with(anchors)
    heeds_case = case_sensitive or re.search(r"\(\?[a-zA-Z]*-", source)
    if not (heeds_case or _PLAIN_LETTERS.keys().isdisjoint(tokens[:_SKIPPED_BY])):
        plain = matcher_with(anchors | _PLAIN_LETTERS)
    is_within_a_word = not case_sensitive and all(map(syntax.stays_in_a_word, tokens))
    return Pattern(source, True, case_sensitive, matcher, plain, templates.of_regex(tokens), is_within_a_word)


def word_pattern(name: str) -> Pattern:
    """A name, in its own letter case, where it is not part of a longer one."""
    before, after = (r"\b" if re.match(r"\w", end, re.ASCII) else "" for end in (name[0], name[-1]))
    source = before + re2.escape(name) + after
    regex = compile_re2(source.encode())
    matcher = Matcher(regex, False, regex.programsize, len(name.encode()))
    matcher = replace(matcher, loose=replace(matcher, regex=compile_re2((re2.escape(name) + after).encode())))
    return Pattern(source, True, True, matcher, matcher, frozenset([templates.of_literal(f" {name} ")]))


def _longest_match(tokens: list[str], instructions: int) -> int | None:
    """The most bytes in a match, or None if there is no limit. Without a loop, an instruction reads at most one."""
    if any(map(syntax.is_endless_repeat, tokens)):
        return None
    source = "".join(tokens)
    if "){" in source:
        return instructions
    return min(instructions, _LONGEST_CHARACTER * (len(source) + sum(syntax.repeat_counts(source))))


def _as_indexed(text: str) -> str:
    """Line ends as the index has them. Those around the text come from pasting, and mean nothing."""
    return text.strip("\r\n").replace("\r\n", "\n")


def _checked_tokens(source: str, case_sensitive: bool) -> list[str]:
    if sum(syntax.repeat_counts(source)) > _MOST_REPEATS:
        raise _too_large(f"its repeat counts add up to over {_MOST_REPEATS}")
    if len(re.findall(r"\\[pP]", source)) > _MOST_UNICODE_CLASSES:
        raise _too_large(f"it has over {_MOST_UNICODE_CLASSES} Unicode classes")
    try:
        compile_re2(source.encode(), case_sensitive=case_sensitive, spans_lines=True, most_memory=_MOST_PROGRAM_MEMORY)
        tokens = syntax.tokens(source)
        if r"\C" in tokens:
            raise re2.error(rb"invalid escape sequence: \C")
    except re2.error as error:
        detail = printable(error.args[0].decode(errors="replace")[:200])
        if "too large" in detail:
            raise _too_large(f"it compiles to over {_MOST_PROGRAM_MEMORY >> 20} MB") from None
        construct = next((name for sign, name in _UNSUPPORTED if re.search(sign, detail)), "a mistake")
        as_in_grep = r"Unlike in grep, `(` opens a group, and `|` needs no backslash. " if r"\|" in source else ""
        raise UsageError(
            f"This regex has {construct}, which RE2 rejects ({detail}). {as_in_grep}"
            'Rewrite it, escape the special characters, or use mode="literal" to find the text as it stands.'
        ) from None
    return tokens


def _too_large(reason: str) -> UsageError:
    return UsageError(
        f"This regex is too large to run: {reason}. Use `+` or lower counts in place of large ones, or `\\w` in place "
        'of `\\pL`. To find the text as it stands, use mode="literal".'
    )
