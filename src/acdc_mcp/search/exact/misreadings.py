"""Explains a search that found nothing because its pattern was written for another tool, or for the other mode.

A query is never reread on the caller's behalf. Each likely meaning is tried, and a note offers the one that matches.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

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


class _Reading(Record):
    habit: str
    """What a note says of the way in which the pattern was written."""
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
    for habit, (rewrite, is_evident) in _OF_A_REGEX.items():
        if is_regex and (rewritten := rewrite(source)) != source:
            yield _Reading(habit, rewritten, True, case_sensitive, is_evident)
    for habit, (rewrite, is_evident) in _OF_EITHER.items():
        if (rewritten := rewrite(source)) != source:
            yield _Reading(habit, rewritten, is_regex, case_sensitive, is_evident)
    if is_regex and re.search(r"[$^*+?(\[{\\]", source):
        yield _Reading("In a regex, `$ ^ * + ? ( [ { \\` are operators.", source, False, case_sensitive)
    for habit, (rewrite, is_evident) in _OF_A_LITERAL.items():
        if not is_regex and (rewritten := rewrite(source)):
            yield _Reading(habit, rewritten, True, case_sensitive, is_evident)
    if case_sensitive:
        yield _Reading("Letter case differs.", source, is_regex, False)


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


def _if_glob(source: str) -> str:
    return ".*".join(map(syntax.escaped, source.strip("*").split("*"))) if re.search(r"\w\*|^\*", source) else ""


def _if_several_lines(source: str) -> str:
    lines = [syntax.escaped(line.strip()) for line in source.split("\n") if line.strip()]
    return r"\s*\n\s*".join(lines) if "\n" in source else ""


def _in_either_spelling(source: str) -> str:
    """Lets each accented letter outside a class be one character or two."""
    tokens = syntax.tokens(unicodedata.normalize("NFC", source))
    forms = (spellings(token.encode()) if len(token) == 1 else [token.encode()] for token in tokens)
    return b"".join(b"(?:%s)" % b"|".join(each) if each[1:] else each[0] for each in forms).decode()


_Rules = dict[str, tuple[Callable[[str], str], bool]]
"""For each habit: a rewriting, and whether the habit is evident from the pattern alone."""

_INLINE_FILTER = r"(?:^|\s+)-?(?:lang|language|path|file|repo|ext|extension|case):[^\s:]\S*\s*"
_COMMAND = r"""^(?:(?:git grep|e?grep|rg) +)?(?:--?[A-Za-z][\w-]* +)+(["']?)(.+)\1$"""
_OF_A_REGEX: _Rules = {
    r"Unlike in grep, `\|`, `\<` and `\>` are plain characters here: write `|` for or, and `\b` for a word's edge.": (
        _by_token({r"\|": "|", **_WORD_EDGES}),
        True,
    ),
    "Unlike in grep, `| ( ) { } + ?` are operators here, and a backslash makes them plain.": (_from_basic, False),
    "A doubled backslash matches a backslash.": (_substitution(r"\\\\(?=[^\\])", r"\\"), False),
    "A named class needs two pairs of brackets.": (_substitution(r"(?<!\[)\[:[a-z]{4,6}:\](?!\])", r"[\g<0>]"), True),
    "A repeat needs its lower count here.": (_substitution(r"(?<!\\)\{,(?=[0-9]+\})", "{0,"), True),
    "Slashes around a regex, and flags after it, are plain text.": (_substitution(r"^/(.+)/[gimsux]*$", r"\1"), False),
    r"`\v` is a vertical tab here, and Vim's very magic syntax is the default.": (_substitution(r"^\\v", ""), True),
    "Lines are searched without the carriage return that ends them.": (_substitution(r"\\r(?=\$|$)", ""), True),
    r"`\b` knows only ASCII letters.": (_substitution(r"\\b(?=[^\x00-\x7f])|(?<=[^\x00-\x7f])\\b", ""), True),
    "An accented letter is stored as one character or as two, and a regex tells them apart.": (
        _in_either_spelling,
        False,
    ),
    "`*` repeats the character before it, and any text is `.*`.": (_as_glob, False),
    r"A match stays within one line unless the regex has `\n` in it.": (_across_lines, False),
}
_OF_EITHER: _Rules = {
    "An exact query has no filters such as `path:` or `lang:`. Use the arguments `path`, `extension` and `repo`.": (
        _substitution(_INLINE_FILTER, ""),
        True,
    ),
    "Quotes around an exact query are searched for too.": (_substitution(r"""^r?(["'`])(.+)\1$""", r"\2"), False),
    "A command's options are searched for as text.": (_substitution(_COMMAND, r"\2"), False),
    'AND, OR and NOT are plain text here, and operators with mode="boolean".': (
        _substitution(r" (?:AND|OR|NOT) .*", ""),
        True,
    ),
}
_OF_A_LITERAL: _Rules = {
    "A literal has no operators or escapes.": (_if_regex, False),
    "A literal has no wildcards.": (_if_glob, False),
    "The space around the line breaks differs.": (_if_several_lines, False),
}
