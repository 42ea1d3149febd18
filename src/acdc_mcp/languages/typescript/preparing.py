"""Rewrites the valid TypeScript that the grammar would misread."""

import re

_MISREAD = re.compile(
    rb"[<,/]\s*+(in out|in|out) (?=[A-Z_$][\w$]*+(?: extends | =|[,>\r\n]))|export (type) \*|(!)(?<=[\w)\]]!)[.\[(]"
)
"""The grammar knows neither `<in T, out U>` nor `export type *`, and takes `a + b!.c` for `(a + b)!.c`."""
_GENERIC_SIGNATURE = re.compile(rb"(?<=[\w>\])}/])(?<!=>)[\r\n]++([ \t])[ \t]*+<\s*+[A-Z]\w*+(?: extends | =|,|>\()")
"""A line such as `<T>(a: T): T`, which needs a semicolon before it."""


def as_the_grammar_likes(text: bytes) -> bytes:
    """Blanks or adds single tokens, so that every offset stays."""
    code = bytearray(text)
    for found in _MISREAD.finditer(text):
        start, end = found.span(found.lastindex or 0)
        code[start:end] = b" " * (end - start)
    if text.count(b";\n") + text.count(b";\r") < text.count(b"\n") / 20:
        for found in _GENERIC_SIGNATURE.finditer(text):
            code[found.start(1)] = ord(";")
    return bytes(code)
