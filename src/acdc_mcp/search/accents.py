"""An accented letter is stored as one character or as two. All searches but regexes take both for the same."""

import unicodedata


def spellings(text: bytes) -> tuple[bytes, ...]:
    """The text as it is, and its composed and decomposed forms where they differ."""
    if text.isascii():
        return (text,)
    typed = text.decode()
    # Normalising would also replace signs that only look alike, such as Kelvin's. Those are left as they are.
    composed = min(typed, unicodedata.normalize("NFC", typed), key=len)
    decomposed = "".join(max(letter, unicodedata.normalize("NFD", letter), key=len) for letter in composed)
    return tuple(dict.fromkeys([text, composed.encode(), decomposed.encode()]))
