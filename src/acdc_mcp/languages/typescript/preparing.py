"""Rewrites the valid TypeScript that the grammar would misread."""

import re

_MISREAD = re.compile(
    rb"[<,/]\s*+(in out|in|out) (?=[A-Z_$][\w$]*+(?: extends | =|[,>\r\n]))|export (type) \*|(!)(?<=[\w)\]]!)[.\[(]"
)
"""The grammar knows neither `<in T, out U>` nor `export type *`, and takes `a + b!.c` for `(a + b)!.c`."""
_GENERIC_SIGNATURE = re.compile(rb"(?<=[\w>\])}/])(?<!=>)[\r\n]++([ \t])[ \t]*+<\s*+[A-Z]\w*+(?: extends | =|,|>\()")
"""A line such as `<T>(a: T): T`, which needs a semicolon before it."""
_IMPORTED = rb"""import\(["'][^"'\n]*+["']\)"""
_IMPORTED_TYPE = re.compile(
    rb"typeof %s[.\w]*+(?=>\()|(?:(?<=<)|(?<=keyof ))%s\.[A-Z][.\w]*+(?!<)|%s\.[A-Z][.\w]*+(?:<[\w, ]++>|(?=\[))"
    % (_IMPORTED, _IMPORTED, _IMPORTED)
)
"""The grammar knows a type that starts with `import("a")` only in some places. In these it becomes `any`."""
_TEXT_OR_ATTRIBUTE = re.compile(rb"""(?<=[>}])(?<!=>)[^<>{}]*+(?:</|(?=[<{]))|(?<=\w=)"[^"\n]*+\"""")


def as_the_grammar_likes(text: bytes) -> bytes:
    """Blanks or adds single tokens, so that every offset stays."""
    code = bytearray(text)
    for found in _MISREAD.finditer(text):
        start, end = found.span(found.lastindex or 0)
        code[start:end] = b" " * (end - start)
    if b"import(" in text:
        for found in _IMPORTED_TYPE.finditer(text):
            code[found.start() : found.end()] = b"any".ljust(len(found[0]))
    if text.count(b";\n") + text.count(b";\r") < text.count(b"\n") / 20:
        for found in _GENERIC_SIGNATURE.finditer(text):
            code[found.start(1)] = ord(";")
    return bytes(code)


def without_ampersands_in_jsx(text: bytes) -> bytes:
    """The grammar fails on `<p>Q & A</p>`. A bar takes its place, and still parses if it was code after all."""

    def barred(found: re.Match[bytes]) -> bytes:
        is_surely_text = found[0].endswith((b"</", b'"'))
        return re.sub(rb"&" if is_surely_text else rb"(?<!&)&(?!&)", b"|", found[0])

    return _TEXT_OR_ATTRIBUTE.sub(barred, as_the_grammar_likes(text))
