"""Explains a search that found nothing because its pattern was written for another tool, or for the other mode.

A query is never reread on the caller's behalf. Each likely meaning is tried, and a note offers the one that matches.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.search.exact import syntax
from acdc_mcp.search.exact.pattern import Pattern, literal_pattern, regex_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.scope import Scope

_SECONDS = 1
"""For all trials together. They only add advice, so running out drops no result."""
_LONGEST_QUERY = 2000


@dataclass(frozen=True)
class _Reading:
    cause: str
    source: str
    is_regex: bool
    case_sensitive: bool
    is_evident: bool = False
    """Whether the cause is worth naming even if this reading matches nothing either."""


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
            files = ("at least " if budget.omissions else "") + plural(count, "file")
            return [f"{reading.cause} {_how_to_ask(reading, pattern)} matches {files}."]
        if count is not None and reading.is_evident and not total:
            outcome = "may be what you meant" if budget.omissions else "matches nothing either"
            evident.append(f"{reading.cause} {_how_to_ask(reading, pattern)} {outcome}.")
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


def _how_to_ask(reading: _Reading, asked: Pattern) -> str:
    how = "The same query" if reading.source == asked.source else f"`{clipped(printable(reading.source), 200)}`"
    if reading.is_regex != asked.is_regex:
        how += ' with mode="regex"' if reading.is_regex else ' with mode="literal"'
    if reading.case_sensitive != asked.case_sensitive:
        how += " with case_sensitive=false"
    return how


def _readings(pattern: Pattern) -> Iterator[_Reading]:
    """The likeliest first."""
    source, is_regex, case_sensitive = pattern.source, pattern.is_regex, pattern.case_sensitive
    for rewrite, is_evident, cause in _OF_A_REGEX if is_regex else ():
        if (rewritten := rewrite(source)) != source:
            yield _Reading(cause, rewritten, True, case_sensitive, is_evident)
    for rewrite, is_evident, cause in _OF_EITHER:
        if (rewritten := rewrite(source)) != source:
            yield _Reading(cause, rewritten, is_regex, case_sensitive, is_evident)
    if is_regex and re.search(r"[$^*+?(\[{\\]", source):
        yield _Reading("In a regex, `$ ^ * + ? ( [ { \\` are operators.", source, False, case_sensitive)
    for rewrite, is_evident, cause in () if is_regex else _OF_A_LITERAL:
        if rewritten := rewrite(source):
            yield _Reading(cause, rewritten, True, case_sensitive, is_evident)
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


def _escaped(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _if_glob(source: str) -> str:
    return ".*".join(map(_escaped, source.strip("*").split("*"))) if re.search(r"\w\*|^\*", source) else ""


def _if_several_lines(source: str) -> str:
    return r"\s*\n\s*".join(_escaped(line.strip()) for line in source.split("\n") if line.strip()) * ("\n" in source)


_Rule = tuple[Callable[[str], str], bool, str]
"""A rewriting, whether its cause is evident, and that cause."""

_OF_A_REGEX: list[_Rule] = [
    (
        _by_token({r"\|": "|", **_WORD_EDGES}),
        True,
        r"Unlike in grep, `\|`, `\<` and `\>` are plain characters here: write `|` for or, and `\b` for a word's edge.",
    ),
    (_from_basic, False, "Unlike in grep, `| ( ) { } + ?` are operators here, and a backslash makes them plain."),
    (_substitution(r"\\\\(?=[^\\])", r"\\"), False, "A doubled backslash matches a backslash."),
    (_substitution(r"(?<!\[)\[:[a-z]{4,6}:\](?!\])", r"[\g<0>]"), True, "A named class needs two pairs of brackets."),
    (_substitution(r"(?<!\\)\{,(?=[0-9]+\})", "{0,"), True, "A repeat needs its lower count here."),
    (_substitution(r"^/(.+)/[gimsux]*$", r"\1"), False, "Slashes around a regex, and flags after it, are plain text."),
    (_substitution(r"^\\v", ""), True, r"`\v` is a vertical tab here, and Vim's very magic syntax is the default."),
    (_substitution(r"\\r(?=\$|$)", ""), True, "Lines are searched without the carriage return that ends them."),
    (_substitution(r"\\b(?=[^\x00-\x7f])|(?<=[^\x00-\x7f])\\b", ""), True, r"`\b` knows only ASCII letters."),
    (_as_glob, False, "`*` repeats the character before it, and any text is `.*`."),
    (_across_lines, False, r"A match stays within one line unless the regex has `\n` in it."),
]
_OF_EITHER: list[_Rule] = [
    (
        _substitution(r"(?:^|\s+)-?(?:lang|language|path|file|repo|ext|extension|case):[^\s:]\S*\s*", ""),
        True,
        "An exact query has no filters such as `path:` or `lang:`. Use the arguments `path`, `extension` and `repo`.",
    ),
    (_substitution(r"""^r?(["'`])(.+)\1$""", r"\2"), False, "Quotes around an exact query are searched for too."),
    (
        _substitution(r"""^(?:(?:git grep|e?grep|rg) +)?(?:--?[A-Za-z][\w-]* +)+(["']?)(.+)\1$""", r"\2"),
        False,
        "A command's options are searched for as text.",
    ),
    (
        _substitution(r" (?:AND|OR|NOT) .*", ""),
        True,
        'AND, OR and NOT are plain text here, and operators with mode="boolean".',
    ),
]
_OF_A_LITERAL: list[_Rule] = [
    (_if_regex, False, "A literal has no operators or escapes."),
    (_if_glob, False, "A literal has no wildcards."),
    (_if_several_lines, False, "The space around the line breaks differs."),
]
