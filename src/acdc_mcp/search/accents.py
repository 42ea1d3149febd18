"""An accented letter is stored as one character or as two. Ranked and boolean search take both for the same."""

import unicodedata

import re2

from acdc_mcp.search.exact.pattern import Pattern, literal_pattern, regex_pattern


def spellings(text: bytes) -> tuple[bytes, ...]:
    """The text as it is, and its composed and decomposed forms where they differ."""
    if text.isascii():
        return (text,)
    forms = (unicodedata.normalize(form, text.decode()).encode() for form in ("NFC", "NFD"))
    return tuple(dict.fromkeys((text, *forms)))


def pattern_for(text: str) -> Pattern:
    """The literal text, in any of its spellings."""
    forms = spellings(text.encode())
    return regex_pattern(b"|".join(map(re2.escape, forms)).decode()) if forms[1:] else literal_pattern(text)
