"""Text to terms, the same way for files and for queries.

A *word* is a run of ASCII letters, digits, underscores and non-ASCII bytes, such as `getUserIDs`. The index holds each
word whole and case-folded (`getuserids`), and also the *stems* of its parts (`get`, `user`, `id`).
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from acdc_mcp.index.stemmer import stem_all

_WORD_BYTE = rb"[0-9A-Za-z_\x80-\xff]"
_TO_SPACES = bytes(byte if re.fullmatch(_WORD_BYTE, bytes([byte])) else 0x20 for byte in range(256))

# A piece longer than any identifier is data, and one with non-ASCII bytes is cut later, as text. Both stay whole.
_PART = re.compile(
    rb"(?<![^_])(?:[^_]{100,}+|[0-9A-Za-z]*+[\x80-\xff][^_]*+|0[xX][^_]*+)"
    rb"|[A-Z]?[a-z][a-z0-9]*+|[A-Z]{2,}+s(?![a-z])|[A-Z][A-Z0-9]*(?![a-z])|[0-9][a-z0-9]*+"
)
_LONGEST_STEM = 40
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_TEXT_RUN = f"([{_UNSPACED}]+)|[^\\W_{_UNSPACED}]+"
"""It is slow to compile, and only text that is not ASCII needs it."""
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONG_LETTER_RUN = re.compile(rb"[a-z]{3,}")
_LONGEST_REMEMBERED = 16


def words(text: bytes) -> list[bytes]:
    """The words of UTF-8 text, in order and as spelled."""
    return spaced(text).split()


def spaced(text: bytes) -> bytes:
    """The text with a space for each byte that is in no word."""
    return text.translate(_TO_SPACES)


def stemming_load(text: bytes) -> int:
    """A quick estimate of the memory that the parts of a text's words cost, in units of one plain word.

    Each underscore or change of case makes a part. Each character of a script without spaces makes a pair, and most
    pairs are new.
    """
    kinds = np.frombuffer(text, np.uint8)
    changes = np.count_nonzero((kinds[:-1] - ord("a") < 26) & (kinds[1:] - ord("A") < 26))
    wide = 0 if text.isascii() else np.count_nonzero(kinds >= 0xE0)
    return int(np.count_nonzero(kinds == ord("_")) + 4 * changes + 6 * wide)


class _SimpleFolds(dict[int, str]):
    """Folds one character to one character, as RE2 does: `ß` must not become `ss` where exact search looks."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = next(form for form in (character.casefold(), character.lower(), character) if len(form) == 1)
        if code < 0x2200:
            self[code] = folded
        return folded


_SIMPLE_FOLDS = _SimpleFolds()


def fold(word: bytes) -> bytes:
    """The whole-word term for a word."""
    if word.isascii():
        return word.lower()
    text = word.decode()
    return word if text == text.casefold() else text.translate(_SIMPLE_FOLDS).encode()


def has_odd_case(text: bytes) -> bool:
    """Whether it holds the Kelvin sign or the long s, the only characters outside ASCII that fold into it."""
    return not text.isascii() and ("\u212a".encode() in text or "\u017f".encode() in text)


def fold_all(spellings: list[bytes]) -> list[bytes]:
    joined = b" ".join(spellings)
    folded = joined.lower().split()
    return folded if joined.isascii() else [word if word.isascii() else fold(word) for word in folded]


def parts(word: bytes) -> list[bytes]:
    """`getUserIDs` as `get`, `User`, `IDs`."""
    found: list[bytes] = _PART.findall(word)
    return found


@lru_cache(maxsize=20_000)
def _stem(word: bytes) -> bytes:
    return stem_all([word])[0]


def stems_of_part(part: bytes) -> list[bytes]:
    """The stem terms for one of `parts`. Numbers, short ones aside, and long strings of data have none."""
    if not part.isascii():
        return _stems_of_text(part.decode())
    if len(part) > _LONGEST_STEM:
        return []
    part = part.lower()
    if part.isalpha():
        return [_stem(part)]
    if part[:1].isdigit():
        return [part] if len(part) <= 4 and not part.startswith(b"0") else []
    return [part, *map(_stem, _LONG_LETTER_RUN.findall(part))]


def _stems_of_text(text: str) -> list[bytes]:
    """Scripts without spaces give each pair of neighbouring characters; others give their case-folded words."""
    found: list[bytes] = []
    for match in re.finditer(_TEXT_RUN, unicodedata.normalize("NFKC", text)):
        run = match[0]
        if match[1]:
            found += [run[at : at + 2].encode() for at in range(max(1, len(run) - 1))]
        elif run.isascii():
            found += stems(run.encode())
        elif len(run) <= _LONGEST_STEM:
            found += [_stem(piece.casefold().encode()) for piece in _CASE_CHANGE.split(run)]
    return found


def stems(word: bytes) -> list[bytes]:
    """The stem terms for a word, in order: those of each piece between its underscores."""
    if word.startswith(b"0x") and word.isalnum():  # most of the distinct words in many a repository
        return []
    return [stem for part in parts(word) for stem in stems_of_part(part)]


_remembered_stems = lru_cache(maxsize=100_000)(stems)
"""A worker meets most short pieces again in its next segment. Long ones are data, and would fill its memory."""


def stems_of_each(pieces: list[bytes]) -> list[Sequence[bytes]]:
    """The same as `stems`, for many pieces without underscores. Most are numbers, or letters of one case."""
    found: list[Sequence[bytes]] = [()] * len(pieces)
    plain = []
    for place, piece in enumerate(pieces):
        if piece.isalpha() and (piece.islower() or piece.isupper() or piece.istitle()):
            if len(piece) <= _LONGEST_STEM:
                plain.append(place)
        elif not (piece.startswith(b"0x") and piece.isalnum()):
            found[place] = _remembered_stems(piece) if len(piece) <= _LONGEST_REMEMBERED else stems(piece)
    for place, stem in zip(plain, stem_all([pieces[place].lower() for place in plain]), strict=True):
        found[place] = (stem,)
    return found
