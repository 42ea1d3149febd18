"""What a pattern tells about the words of any text that it matches.

A *template* is case-folded text in which a space stands for one or more characters that end a word, or for either end
of the line, and `GAP` stands for anything at all. Every match holds one of the pattern's templates. Whatever
is not understood becomes a gap, which costs time and never a match.
"""

import re
import unicodedata
from collections.abc import Iterable

from acdc_mcp.index.analysis import fold
from acdc_mcp.search.exact.syntax import FLAGS, REPEAT

GAP = "\0"
Templates = frozenset[str]

_ANYTHING: Templates = frozenset([GAP])
_NOTHING: Templates = frozenset([""])
_BREAK: Templates = frozenset([" "])
_MOST_PRODUCTS = 16
_MOST_CHOICES = 128
_MOST_TOKENS = 4000

_BREAKS_ONLY = re.compile(r"\[(?!\^)(?:\\[nrst]|\\(?=[\0-\x7f])\W|[ !-,./:-@{-~])+\]|\\[nrstAz]|[$^]")


def of_literal(text: str) -> str:
    return "".join(map(_of_character, text))


def _of_character(character: str) -> str:
    if character.isascii():
        return character.lower() if character.isalnum() or character == "_" else " "
    # RE2, this Python and the one that wrote the index may each know another Unicode. They agree on letters without
    # case, and on the old Latin, Greek and Cyrillic ones.
    is_settled = character < "\u0180" or "\u0391" <= character <= "\u03ce" or "\u0400" <= character <= "\u045f"
    if is_settled or unicodedata.category(character) == "Lo":
        return fold(character.encode()).decode()
    return GAP


def of_regex(source: list[str]) -> Templates:
    if len(source) > _MOST_TOKENS:
        return _ANYTHING
    # For each open group, its alternatives so far; for each alternative, its items.
    groups: list[list[list[Templates]]] = [[[]]]
    for token in source:
        items = groups[-1][-1]
        if FLAGS.fullmatch(token):
            continue
        if token.startswith("("):
            groups.append([[]])
        elif token == ")":
            closed = _either(groups.pop())
            groups[-1][-1].append(closed)
        elif token == "|":
            groups[-1].append([])
        elif REPEAT.fullmatch(token):
            items.append(_repeated(items.pop(), token))
        elif token.startswith(r"\Q"):
            items += [frozenset([_of_character(character)]) for character in token[2:].removesuffix(r"\E")]
        else:
            items.append(_of_atom(token))
    return _either(groups[0])


def _of_atom(token: str) -> Templates:
    if _BREAKS_ONLY.fullmatch(token):
        return _BREAK
    if token in (r"\b", r"\B"):
        return _NOTHING  # RE2's words are ASCII and the index's are not, so its boundary proves no break
    if re.fullmatch(r"\[\w{1,4}\]", token, re.ASCII):
        return frozenset(token[1:-1].lower())
    if (len(token) == 1 and token != ".") or re.fullmatch(r"\\[\W_]", token):
        return frozenset([_of_character(token[-1])])
    return _ANYTHING


def _repeated(item: Templates, repeat: str) -> Templates:
    is_optional = repeat.startswith(("*", "?", "{0"))
    if item == _BREAK or repeat.startswith("?"):
        return item | _NOTHING if is_optional and item != _ANYTHING else item
    return _ANYTHING if is_optional else frozenset(template + GAP for template in item)


def _either(alternatives: Iterable[list[Templates]]) -> Templates:
    choices = frozenset().union(*map(_in_sequence, alternatives))
    return choices if len(choices) <= _MOST_CHOICES else _ANYTHING


def _in_sequence(items: list[Templates]) -> Templates:
    joined = _NOTHING
    for item in items:
        is_affordable = min(len(joined), len(item)) == 1 or len(joined) * len(item) <= _MOST_PRODUCTS
        tails = item if is_affordable else _ANYTHING
        joined = frozenset(_join(head, tail) for head in joined for tail in tails)
    return joined


def _join(head: str, tail: str) -> str:
    """Two breaks in a row, or two gaps, say no more than one."""
    is_repeat = tail in (" ", GAP) and head.endswith(tail)
    return head if is_repeat else head + tail


def fragments(template: str) -> list[bytes]:
    """The template's pieces of words, most telling first, with a newline at each end where a word must end."""
    spaced = template.replace(" ", "\n\n")
    found = {piece.encode() for piece in re.findall(f"\n?[^\n{GAP}]+\n?", spaced)}
    return sorted(found, key=lambda piece: (-len(piece), piece))
