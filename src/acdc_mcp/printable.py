"""Text for replies and terminals. The characters that could break a line or control a terminal are spelled out."""

import re
import time
from collections.abc import Sequence

# Controls, line and paragraph separators, direction overrides, and the surrogates that stand for undecodable bytes.
_UNSAFE = r"\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_TEXT = re.compile(f"[{_UNSAFE}]")
_IN_PATH = re.compile(rf"[{_UNSAFE}\t\\]")
_SPELLED = re.compile(rb"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|[ntr\\])")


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
    text = path.decode(errors="surrogateescape")
    return text if text.isprintable() and "\\" not in text else _IN_PATH.sub(_spell, text)


def path_bytes(path: str) -> bytes:
    """The git path that `printable_path` spelled this way."""
    return _SPELLED.sub(_unspell, path.encode())


def _unspell(match: re.Match[bytes]) -> bytes:
    character = match[0].decode("unicode_escape")
    return character.encode("utf-8" if match[0].startswith(b"\\u") else "latin-1")


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun.removesuffix('y')}ies" if noun.endswith("ry") else f"{count} {noun}s"


def some(items: Sequence[object], most: int) -> str:
    """The first few, and how many more there are."""
    named = ", ".join(map(str, items[:most]))
    return f"{named} and {len(items) - most} more" if items[most:] else named


def some_paths(paths: Sequence[str]) -> str:
    """The ends of the first two."""
    named = ", ".join(printable(path[-160:]) for path in paths[:2])
    return f"{named} and others" if paths[2:] else named


def quoted(text: str, limit: int = 80) -> str:
    """A caller's text, short enough to repeat in a message."""
    return '"' + printable(text[:limit]) + ('…"' if len(text) > limit else '"')


def clipped(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: max(0, size - 3)].decode(errors="ignore") + "…"


def to_the_minute(seconds: float) -> str:
    """Takes seconds since the epoch."""
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
