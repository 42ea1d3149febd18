"""How much of a line of a log the strings in some source code could have printed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LITERAL = re.compile(
    rb'"""|"(?P<a>(?:[^"\\\n$#{]|\\.|[$#]?\{[^{}\n]{0,80}\}|[$#{])*+)(?:"|\\?$)'
    rb"|(?<![a-eg-qs-tv-z0-9])'(?P<b>(?:[^'\\\n]|\\.)*+)(?:'|\\?$)"
    rb"|`(?P<c>(?:[^`\\\n$]|\\.|\$\{[^{}\n]*+\}|\$)*+)(?:`|$)",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    rb"%%|%(?:\(\w+\)|[<{]\w+[>}]|\[\d\]|\d+\$)?[-+#0']*+[\d*]*+(?:\.[\d*]++)?(?:p[A-Za-z0-9]*+|(?:hh?|ll?|[zjtL])?[A-Za-z@])?"
    rb"|\{\{|\}\}|[$#]?\{(?:[^{}]|\{[^{}]*+\})*+\}|\$[\w]++(?:->\w++)?|\\\((?:[^()]|\([^()]*+\))*+\)"
    rb"|\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|[a-z])"
)
_ESCAPED = re.compile(rb"\\(.)")
_COMMENT = re.compile(rb"\s*+(?://|#(?!\s*define)|/?\*|--)")
_NEIGHBOURS = 4


class Explanation(NamedTuple):
    """How much of a message one string in the source, or several joined ones, could have printed."""

    spans: tuple[tuple[int, int], ...]
    """The parts of the message that they spell out."""
    missing: int
    """The bytes that they spell out, and that the message lacks."""
    has_open_ends: tuple[bool, bool]
    """Whether a value may stand before the first part, and after the last."""
    place: tuple[int, int]
    """Where the first of them is in the source."""
    is_quoted: bool = True

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans)


def explain(text: bytes, line_start: int, message: bytes) -> Explanation | None:
    """By the best string on this line, joined with those next to it that go on with the message."""
    line_end = text.find(b"\n", line_start)
    if _COMMENT.match(text, line_start, line_end):
        return None
    own = [each for span in _literals(text, line_start, line_end) if (each := _of_literal(text, span, message, 0))]
    if bare := _of_bare_line(text, line_start, line_end, message):
        own.append(bare)
    if not own:
        return None
    best = max(own, key=lambda each: each.size - 2 * each.missing - (0 if each.is_quoted else 4))
    start, end = line_start, line_end
    for _ in range(_NEIGHBOURS):
        start, end = text.rfind(b"\n", 0, max(start - 1, 0)) + 1, max(end, text.find(b"\n", end + 1))
    before = [span for span in _literals(text, start, end) if span[1] <= best.place[0]]
    after = [span for span in _literals(text, line_start, end) if span[0] >= best.place[1]]
    for span in after:
        if (more := _of_literal(text, span, message, best.spans[-1][1])) and _goes_on(text, best, more):
            best = _joined(best, more)
    for span in reversed(before):
        if (more := _of_literal(text, span, message[: best.spans[0][0]], 0)) and _goes_on(text, more, best):
            best = _joined(more, best)
    return best


def _literals(text: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    found = _LITERAL.finditer(text, start, min(end, start + 4000))
    return (each.span(each.lastgroup) for each in found if each.lastgroup)


def _of_bare_line(text: bytes, start: int, end: int, message: bytes) -> Explanation | None:
    """A line in the middle of a long string has no quotes of its own."""
    line = text[start : min(end, start + 400)]
    first, last = len(line) - len(line.lstrip()), len(line.rstrip(b" \\\"'`,;)"))
    found = _of_literal(text, (start + first, start + last), message, 0)
    return found._replace(is_quoted=False) if found and not found.missing else None


def _of_literal(text: bytes, place: tuple[int, int], message: bytes, at: int) -> Explanation | None:
    raw = _PLACEHOLDER.split(text[place[0] : place[1]])
    spans: list[tuple[int, int]] = []
    missing = 0
    for piece in (_ESCAPED.sub(rb"\1", each).strip() for each in raw):
        if message.find(piece, at) < 0 and b" " in piece:  # people leave a message's full stop out
            piece = piece.rstrip(b".!")
        if (found := message.find(piece, at)) < 0:
            missing += len(piece)
        elif len(piece) > 1 or (piece and spans):
            spans.append((found, at := found + len(piece)))
    return Explanation(tuple(spans), missing, (not raw[0].strip(), not raw[-1].strip()), place) if spans else None


def _goes_on(text: bytes, first: Explanation, second: Explanation) -> bool:
    """Whether both are wholly in the message, and in one statement."""
    between = text[first.place[1] : second.place[0]]
    return (
        not (first.missing or second.missing) and len(between) < 200 and not re.search(rb";|\)\s*+\n\s*+\w+\W", between)
    )


def _joined(first: Explanation, second: Explanation) -> Explanation:
    ends = (first.has_open_ends[0], second.has_open_ends[1])
    return Explanation(
        first.spans + second.spans, 0, ends, (first.place[0], second.place[1]), first.is_quoted or second.is_quoted
    )
