"""The ways in which one name is written: `due_after`, `dueAfter`, `DUE_AFTER`, `due-after`."""

import re

from acdc_mcp.index.analysis import parts, words

_AS_A_NAME = re.compile(rb"""(?:\w[.#]|["'`|]|\{[{%]? ?|__)\0(?! \w)|\0\(|>\0<|[\n ] ?\0 ?=|  \0:""")
"""How a plain word stands where it is no prose. The word's own place is a NUL."""


def parts_of(name: str) -> list[str]:
    return [part.decode() for word in words(name.encode()) for part in parts(word)]


def is_compound(name: str) -> bool:
    """Whether it has several parts, and so is unlikely to be a word of prose or to recur by chance."""
    return sum(not part.isdigit() for part in parts_of(name)) > 1 and len(name) > 4


def stands_as_a_name(text: bytes, at: int, name: str) -> bool:
    end = at + len(name.encode())
    return _AS_A_NAME.search(text[max(at - 3, 0) : at] + b"\0" + text[end : end + 2]) is not None


def folded(text: str) -> str:
    """Gives one form to all the spellings of a name."""
    return text.lower().replace("_", "").replace("-", "")


def spellings(name: str) -> list[str]:
    """The name itself, and then the same parts in each style. Any two names' lists have the same order."""
    lower = [part.lower() for part in parts_of(name)] or [name]
    pascal = "".join(part.capitalize() for part in lower)
    snake, camel = "_".join(lower), lower[0] + pascal[len(lower[0]) :]
    return [name, snake, camel, pascal, snake.upper(), "-".join(lower)]


def whole(name: str) -> re.Pattern[bytes]:
    """Finds it where it is no part of a longer name. Two underscores separate, as in `order__due_after__lt`."""
    edge = rb"[A-Za-z0-9\x80-\xff]"
    joint = rb"[-_]" if "-" in name or name.isalpha() else rb"_"
    spelled = re.escape(name.encode())
    before = rb"(?<!%s%s)(?<!%s%s%s)(?<!\W_%s)" % (edge, spelled, edge, joint, spelled, spelled)
    # With the name first, the regex engine can search for it as a literal.
    return re.compile(spelled + before + rb"(?!%s?%s)" % (joint, edge))
