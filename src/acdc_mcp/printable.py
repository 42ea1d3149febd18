"""Spells out the characters that could break a line of a reply or control a terminal."""

import re

# Controls, line and paragraph separators, direction overrides, and the surrogates that stand for undecodable bytes.
_UNSAFE = r"\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_TEXT = re.compile(f"[{_UNSAFE}]")
_IN_PATH = re.compile(rf"[{_UNSAFE}\t\\]")


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    if code >= 0x80:
        return f"\\u{code:04x}"
    return match[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """The text as one harmless line. Tabs and backslashes stay."""
    return _IN_TEXT.sub(_spell, text)


def printable_path(path: bytes) -> str:
    """A git path as one harmless line. No two paths share a spelling, so the index stores this form alone."""
    return _IN_PATH.sub(_spell, path.decode(errors="surrogateescape"))


def quoted(text: str, limit: int = 80) -> str:
    """A caller's text, short enough to repeat in a message."""
    return '"' + printable(text[:limit]) + ('…"' if len(text) > limit else '"')


def clipped(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: max(0, size - 3)].decode(errors="ignore") + "…"
