"""Tells which of the declarations that left a container are among those that came, under a new name."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set

from rapidfuzz import fuzz

from acdc_mcp.history.diff.declarations import Declaration
from acdc_mcp.history.diff.formatting import QUOTES, unformatted

WORD = re.compile(rb"[\w\x80-\xff]+")
COMPARED_BYTES = 4000
_TELLING_TOKENS, _TELLING_STRING = 12, 5
"""Two declarations that have fewer tokens, and no string of this length, may be alike by chance."""
_ALIKE = 75
"""How much of its text, in percent, a renamed declaration keeps if it was edited too."""
_MOST_COMPARISONS = 100

_Tokens = tuple[bytes, ...]


def renamed(
    olds: Sequence[Declaration], news: Sequence[Declaration], places: Mapping[Declaration, Hashable], words: Set[bytes]
) -> Iterator[tuple[Declaration, Declaration]]:
    """All are of one kind and one container. Two that have the same place follow the same unchanged neighbour.

    `words` are those of all the names that came or went. They are ignored, since one renamed function may call another.
    """
    tokens = {each: _tokens(each, words) for each in (*olds, *news)}
    telling = {each: found for each, found in tokens.items() if _is_telling(found)}
    left = dict.fromkeys(tokens)
    for keys in ({each: (places[each], found) for each, found in tokens.items()}, telling):
        for before, after in _grouped(olds, news, {each: key for each, key in keys.items() if each in left}):
            if len(before) == len(after):
                for pair in zip(before, after, strict=True):
                    yield pair
                    del left[pair[0]], left[pair[1]]
    long = {each: places[each] for each in left if len(tokens[each]) >= _TELLING_TOKENS}
    for before, after in _grouped(olds, news, long):
        if len(before) * len(after) > _MOST_COMPARISONS:
            continue
        scored = [(fuzz.ratio(tokens[old], tokens[new]), old, new) for old in before for new in after]
        for likeness, old, new in sorted(scored, key=lambda each: -each[0]):
            if likeness >= _ALIKE and old in left and new in left:
                yield old, new
                del left[old], left[new]


def _grouped(
    olds: Sequence[Declaration], news: Sequence[Declaration], keys: Mapping[Declaration, Hashable]
) -> list[tuple[list[Declaration], list[Declaration]]]:
    groups: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = defaultdict(lambda: ([], []))
    for side, declarations in enumerate((olds, news)):
        for each in declarations:
            if each in keys:
                groups[keys[each]][side].append(each)
    return list(groups.values())


def without_words(text: bytes, words: Set[bytes]) -> bytes:
    return WORD.sub(lambda word: b"" if word[0] in words else word[0], text)


def _tokens(declaration: Declaration, words: Set[bytes]) -> _Tokens:
    start, end = declaration.definition.span
    text = declaration.source.text[start:end]
    text = re.sub(rb"(?<!\w)%s(?!\w)" % re.escape(declaration.definition.name.encode()), b"", text[:COMPARED_BYTES])
    return tuple(unformatted(declaration.source.language, without_words(text, words)))


def _is_telling(tokens: _Tokens) -> bool:
    return len(tokens) >= _TELLING_TOKENS or any(each[0] in QUOTES and len(each) >= _TELLING_STRING for each in tokens)
