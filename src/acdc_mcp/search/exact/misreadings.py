"""Explains a search that found nothing because its pattern was written for another tool, or for the other mode.

A query is never reread on the caller's behalf. Each likely meaning is tried, and a note offers the one that matches.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import StrEnum

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.records import Record
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.exact import syntax
from acdc_mcp.search.exact.pattern import Pattern, literal_pattern, regex_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.scope import Scope

_SECONDS = 1
"""For all trials together. They only add advice, so running out drops no result."""
_LONGEST_QUERY = 2000


class Habit(StrEnum):
    """A way to write a pattern that means something else here, with what a note says of it."""

    GREP_ESCAPES = (
        r"Unlike in grep, `\|`, `\<` and `\>` are plain characters here: write `|` for or, and `\b` for a word's edge."
    )
    GREP_BASIC_SYNTAX = "Unlike in grep, `| ( ) { } + ?` are operators here, and a backslash makes them plain."
    DOUBLED_BACKSLASH = "A doubled backslash matches a backslash."
    BARE_NAMED_CLASS = "A named class needs two pairs of brackets."
    OPEN_REPEAT = "A repeat needs its lower count here."
    SLASHES = "Slashes around a regex, and flags after it, are plain text."
    VIM_VERY_MAGIC = r"`\v` is a vertical tab here, and Vim's very magic syntax is the default."
    CARRIAGE_RETURN = "Lines are searched without the carriage return that ends them."
    UNICODE_WORD_EDGE = r"`\b` knows only ASCII letters."
    COMPOSED_ACCENT = "An accented letter is stored as one character or as two, and a regex tells them apart."
    GLOB_AS_REGEX = "`*` repeats the character before it, and any text is `.*`."
    ACROSS_LINES = r"A match stays within one line unless the regex has `\n` in it."
    INLINE_FILTER = (
        "An exact query has no filters such as `path:` or `lang:`. Use the arguments `path`, `extension` and `repo`."
    )
    QUOTES = "Quotes around an exact query are searched for too."
    COMMAND_OPTIONS = "A command's options are searched for as text."
    BOOLEAN_OPERATORS = 'AND, OR and NOT are plain text here, and operators with mode="boolean".'
    LITERAL_AS_REGEX = "In a regex, `$ ^ * + ? ( [ { \\` are operators."
    REGEX_AS_LITERAL = "A literal has no operators or escapes."
    GLOB_AS_LITERAL = "A literal has no wildcards."
    INDENTED_LINES = "The space around the line breaks differs."
    LETTER_CASE = "Letter case differs."


class _Reading(Record):
    habit: Habit
    source: str
    is_regex: bool
    case_sensitive: bool
    is_evident: bool = False
    """Whether the habit is worth naming even if this reading matches nothing either."""


def explain(scope: Scope, pattern: Pattern, total: int) -> list[str]:
    """At most one note, for a pattern that matched `total` files."""
    # Other tools' alternatives can match by chance, in a file that holds the same pattern.
    is_suspect = not total or (pattern.is_regex and re.search(r"\w\\\|\w", pattern.source))
    if not is_suspect or not scope.size or len(pattern.source) > _LONGEST_QUERY:
        return []
    budget, evident = Budget(_SECONDS), []
    for reading in _readings(pattern):
        count = _count(scope, reading, budget)
        if count is not None and count > total:
            return [_note(reading, pattern, count, budget)]
        if count is not None and reading.is_evident and not total:
            evident.append(_note(reading, pattern, 0, budget))
        if total:
            break
    return evident[:1]


def _count(scope: Scope, reading: _Reading, budget: Budget) -> int | None:
    """None for a reading that makes no sense: an invalid one, or one that matches an empty line."""
    make_pattern = regex_pattern if reading.is_regex else literal_pattern
    try:
        pattern = make_pattern(reading.source, case_sensitive=reading.case_sensitive)
    except UsageError:
        return None
    if pattern.matcher.search(b"", 0, 0, budget):
        return None
    return 0 if budget.is_spent() else int(np.count_nonzero(matching_files(scope, pattern, budget)))


def _note(reading: _Reading, asked: Pattern, files: int, budget: Budget) -> str:
    how = "The same query"
    if reading.source != asked.source:
        how = f"`{clipped(printable(reading.source), 200)}`"
    if reading.is_regex != asked.is_regex:
        how += ' with mode="regex"' if reading.is_regex else ' with mode="literal"'
    if reading.case_sensitive != asked.case_sensitive:
        how += " with case_sensitive=false"
    is_count_partial = bool(budget.omissions)
    if files:
        outcome = f"matches {'at least ' if is_count_partial else ''}{plural(files, 'file')}"
    else:
        outcome = "may be what you meant" if is_count_partial else "matches nothing either"
    return f"{reading.habit} {how} {outcome}."


def _readings(pattern: Pattern) -> Iterator[_Reading]:
    """What the pattern may have been meant as, the likeliest first."""
    source, is_regex, case_sensitive = pattern.source, pattern.is_regex, pattern.case_sensitive
    for rewrite, is_evident, habit in _OF_A_REGEX:
        if is_regex and (rewritten := rewrite(source)) != source:
            yield _Reading(habit, rewritten, True, case_sensitive, is_evident)
    for rewrite, is_evident, habit in _OF_EITHER:
        if (rewritten := rewrite(source)) != source:
            yield _Reading(habit, rewritten, is_regex, case_sensitive, is_evident)
    if is_regex and re.search(r"[$^*+?(\[{\\]", source):
        yield _Reading(Habit.LITERAL_AS_REGEX, source, False, case_sensitive)
    for rewrite, is_evident, habit in _OF_A_LITERAL:
        if not is_regex and (rewritten := rewrite(source)):
            yield _Reading(habit, rewritten, True, case_sensitive, is_evident)
    if case_sensitive:
        yield _Reading(Habit.LETTER_CASE, source, is_regex, False)


def _substitution(sign: str, replacement: str) -> Callable[[str], str]:
    return lambda source: re.sub(sign, replacement, source)


def _by_token(replacements: dict[str, str]) -> Callable[[str], str]:
    return lambda source: "".join(replacements.get(token, token) for token in syntax.tokens(source))


_WORD_EDGES = {r"\<": r"\b", r"\>": r"\b"}


def _from_basic(source: str) -> str:
    """In grep's basic syntax, and Vim's and sed's, a backslash makes these operators, and they are plain without."""
    if not re.search(r"\\[|(+?{]", source):
        return source
    swaps = {f"\\{sign}": sign for sign in "|()+?{}"} | {sign: f"\\{sign}" for sign in "|()+?"}
    return _by_token(swaps | _WORD_EDGES)(source).replace("{-}", "*?")


def _as_glob(source: str) -> str:
    return re.sub(r"(?<=[\w ])(?<!\\\w)\*+", ".*", source)


def _across_lines(source: str) -> str:
    if any(map(syntax.names_a_line_end, syntax.tokens(source))):
        return source
    is_meant = re.search(r"\(\?[a-z]*s|\[\\s\\S\]|\[\\S\\s\]|\[\\w\\W\]|\[\\d\\D\]|\\s[*+]", source)
    return source + r"\n?" if is_meant else source


def _if_regex(source: str) -> str:
    has_operators = re.search(r"\\[^\\]|\.[*+?]|\w\|\w|^\^|\$$|\[\w-\w|\(\?", source)
    return source.replace(r"\|", "|") if has_operators else ""


def _escaped(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _if_glob(source: str) -> str:
    return ".*".join(map(_escaped, source.strip("*").split("*"))) if re.search(r"\w\*|^\*", source) else ""


def _if_several_lines(source: str) -> str:
    lines = [_escaped(line.strip()) for line in source.split("\n") if line.strip()]
    return r"\s*\n\s*".join(lines) if "\n" in source else ""


def _in_either_spelling(source: str) -> str:
    """Lets each accented letter outside a class be one character or two."""
    tokens = syntax.tokens(unicodedata.normalize("NFC", source))
    forms = (spellings(token.encode()) if len(token) == 1 else [token.encode()] for token in tokens)
    return b"".join(b"(?:%s)" % b"|".join(each) if each[1:] else each[0] for each in forms).decode()


_Rule = tuple[Callable[[str], str], bool, Habit]
"""A rewriting, whether the habit is evident from the pattern alone, and that habit."""

_INLINE_FILTER = r"(?:^|\s+)-?(?:lang|language|path|file|repo|ext|extension|case):[^\s:]\S*\s*"
_COMMAND = r"""^(?:(?:git grep|e?grep|rg) +)?(?:--?[A-Za-z][\w-]* +)+(["']?)(.+)\1$"""
_OF_A_REGEX: list[_Rule] = [
    (_by_token({r"\|": "|", **_WORD_EDGES}), True, Habit.GREP_ESCAPES),
    (_from_basic, False, Habit.GREP_BASIC_SYNTAX),
    (_substitution(r"\\\\(?=[^\\])", r"\\"), False, Habit.DOUBLED_BACKSLASH),
    (_substitution(r"(?<!\[)\[:[a-z]{4,6}:\](?!\])", r"[\g<0>]"), True, Habit.BARE_NAMED_CLASS),
    (_substitution(r"(?<!\\)\{,(?=[0-9]+\})", "{0,"), True, Habit.OPEN_REPEAT),
    (_substitution(r"^/(.+)/[gimsux]*$", r"\1"), False, Habit.SLASHES),
    (_substitution(r"^\\v", ""), True, Habit.VIM_VERY_MAGIC),
    (_substitution(r"\\r(?=\$|$)", ""), True, Habit.CARRIAGE_RETURN),
    (_substitution(r"\\b(?=[^\x00-\x7f])|(?<=[^\x00-\x7f])\\b", ""), True, Habit.UNICODE_WORD_EDGE),
    (_in_either_spelling, False, Habit.COMPOSED_ACCENT),
    (_as_glob, False, Habit.GLOB_AS_REGEX),
    (_across_lines, False, Habit.ACROSS_LINES),
]
_OF_EITHER: list[_Rule] = [
    (_substitution(_INLINE_FILTER, ""), True, Habit.INLINE_FILTER),
    (_substitution(r"""^r?(["'`])(.+)\1$""", r"\2"), False, Habit.QUOTES),
    (_substitution(_COMMAND, r"\2"), False, Habit.COMMAND_OPTIONS),
    (_substitution(r" (?:AND|OR|NOT) .*", ""), True, Habit.BOOLEAN_OPERATORS),
]
_OF_A_LITERAL: list[_Rule] = [
    (_if_regex, False, Habit.REGEX_AS_LITERAL),
    (_if_glob, False, Habit.GLOB_AS_LITERAL),
    (_if_several_lines, False, Habit.INDENTED_LINES),
]
