"""What each type in a file extends or implements, read by pattern."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acdc_mcp.syntax.blanking import closing_brackets

ANONYMOUS = "(anonymous)"


class Head(NamedTuple):
    """The part of a declaration that names a type and its supertypes."""

    name: str
    at: int
    end: int
    supertypes: list[tuple[str, ...]]
    """Each with its qualifiers."""


_KEYWORD = re.compile(
    rb"(?:class|interface|trait|struct|enum|record|object|protocol|extension|actor|type|module|defmodule|defimpl|impl)"
    rb"[ <\n]"
)
_NAME = re.compile(
    rb"\s*+(?:(?:class|struct|[A-Z]++_[A-Z_]++) ++)?(?!extends\b|implements\b)((?:[\w$\x80-\xff]++(?:\.|::)?)++)"
)
_TOKEN = re.compile(rb"->|=>|::|[<>()\[\]{};:=\n]|\bwhere\b")
_GOES_ON = re.compile(rb"\s*+(?:extends|implements|with|for|[,:{+]|where)")
_QUALIFIED = re.compile(r"[\w$]++(?:(?:\.|::|\\)[\w$]++)*+")
_FILLER = re.compile(
    r"extends|implements|with|public|private|protected|virtual|final|sealed|constructor|internal|dyn|do"
)
_NO_SUPERTYPES = re.compile(r"\b(?:permits|derives|by)\b.*|\b\w++ ?=[^,]*|[!?][\w:]++|'\w++", re.DOTALL)
_IMPLEMENTED_FOR = re.compile(r"(.*?)\bfor\b:?\s*+(.*)", re.DOTALL)
_DERIVE = re.compile(rb"#\[(?:cfg_attr\([^\n]{0,200}?)?derive\(([^()]*+)\)[^{;]{0,600}?\b(?:struct|enum|union) (\w++)")
_JAVA_ANONYMOUS = re.compile(rb"\bnew\s++([\w.]++)(?:<[^(){};]{0,200}+)?\((?:[^(){};]|\([^(){};]*+\))*+\)\s*+\{")
_MIXINS = {
    "ruby": re.compile(rb"\n[ \t]*+(?:include|extend|prepend) ++([A-Z][\w:, ]*+)"),
    "elixir": re.compile(rb"\n[ \t]*+(?:@behaviour|use) ++([A-Z][\w.]*+)"),
    "php": re.compile(rb"\n[ \t]++use ++([\w\\, ]++)[;{]"),
}
_GO_TYPE = re.compile(rb"(?:\btype |\n\t)(\w++)(?:\[[^\n]*?\])? ++(?:struct|interface) ?\{")
_GO_EMBEDDED = re.compile(rb"(?:^|[\n;{])\s*+\*?([\w.]++)(?:\[[^\n]*\])?[ \t]*+(?:`[^`]*+`)?[ \t]*+(?=[\n;}])")
_LONGEST_HEAD = 3000


def heads_in(language: str, code: bytes) -> list[Head]:
    """In the order of the file. `code` is as `only_code` leaves it. In Go, a type's supertypes are what it embeds."""
    if language == "go":
        return list(_go(code))
    heads = [head for keyword in _KEYWORD.finditer(code) if (head := _head(language, code, keyword))]
    if language == "rust":
        heads += [
            Head(it[2].decode(), it.start(2), it.start(2), _names(it[1].decode())) for it in _DERIVE.finditer(code)
        ]
    if language == "java":
        heads += [Head(ANONYMOUS, *it.span(1), _names(it[1].decode())) for it in _JAVA_ANONYMOUS.finditer(code)]
    for mixin in _MIXINS[language].finditer(code) if language in _MIXINS else ():
        if owner := _enclosing(heads, code, mixin.start() + 1):
            owner.supertypes.extend(_names(mixin[1].decode()))
    return sorted(heads, key=lambda head: head.at)


def enclosing_head(heads: list[Head], code: bytes, at: int) -> Head | None:
    return _enclosing([head for head in heads if head.name != ANONYMOUS], code, at)


def _enclosing(heads: list[Head], code: bytes, at: int) -> Head | None:
    """The last one before this place that is indented less."""
    depth = _indent(code, at)
    return next((head for head in reversed(heads) if head.at < at and _indent(code, head.at) < depth), None)


def _indent(code: bytes, at: int) -> int:
    start = code.rfind(b"\n", 0, at) + 1
    line = code[start : start + 200]
    return len(line) - len(line.lstrip(b" \t"))


def _head(language: str, code: bytes, keyword: re.Match[bytes]) -> Head | None:
    word, start = keyword[0][:-1], keyword.end() - 1
    if re.match(rb"[\w.$@]", code[keyword.start() - 1 : keyword.start()]):
        return None
    is_python_class = language == "python" and word == b"class"
    if (language == "python" and not is_python_class) or (word == b"type" and language != "graphql"):
        return None
    if word in (b"impl", b"defimpl"):
        is_item = re.fullmatch(rb"\s*+(?:unsafe )?", code[code.rfind(b"\n", 0, keyword.start()) + 1 : keyword.start()])
        return _implementation(language, code, start) if is_item else None
    name = _NAME.match(code, start)
    text, end = _flattened(language, code, name.end() if name else start)
    if not (is_python_class or re.match(r"\s*+(?:final |\w++ constructor)?\s*+(?:\Z|[:<]|extends|implements)", text)):
        return None
    if name is None:
        return Head(ANONYMOUS, keyword.start(), end, _names(text)) if text.strip() else None
    own = re.split(rb"\.|::", name[1].rstrip(b".:"))[-1]
    return Head(own.decode(), name.end(1) - len(own), end, _names(text))


def _implementation(language: str, code: bytes, start: int) -> Head | None:
    text, end = _flattened(language, code, start)
    both = _IMPLEMENTED_FOR.match(text)
    target = (both[2] if both else text).strip().removesuffix(" do")
    names = [name for name in _names(target) if name[-1] != "mut"]
    name = names[0][-1] if names else " ".join(code[start:end].rpartition(b" for ")[2].decode().split())
    return Head(name, start - 1, end, _names(both[1]) if both else [])


def _flattened(language: str, code: bytes, start: int) -> tuple[str, int]:
    """The rest of a head without what is in brackets, and where it ends. Python's bases are in its round ones."""
    kept, depth, at = bytearray(), 0, start
    wanted_depth = int(language == "python")
    for token in _TOKEN.finditer(code, start, start + _LONGEST_HEAD):
        sign = token[0]
        if depth == wanted_depth:
            kept += code[at : token.start()] + (sign if sign in (b"::", b":", b"=") else b" ")
        at = token.end()
        if sign == b"<" and language == "ruby":
            kept += b"<"
        elif sign in (b"<", b"(", b"[") or (depth and sign == b"{"):
            depth += 1
        elif depth:
            depth -= sign in (b">", b")", b"]", b"}")
        elif sign == b"\n":
            goes_on = kept.rstrip().endswith((b",", b":", b"extends", b"implements", b"+", b"for"))
            if not (goes_on or _GOES_ON.match(code, at)):
                break
        elif sign != b"::" and (sign != b":" or language == "python"):
            break
    return kept.decode(errors="ignore"), at


def _names(text: str) -> list[tuple[str, ...]]:
    found = _QUALIFIED.findall(_NO_SUPERTYPES.sub("", text))
    return [tuple(re.split(r"\.|::|\\", each)) for each in found if not _FILLER.fullmatch(each)]


def _go(code: bytes) -> Iterator[Head]:
    ends = closing_brackets(code)
    for found in _GO_TYPE.finditer(code):
        end = ends[found.end() - 1]
        body = re.sub(rb"\((?:[^()]|\([^()]*+\))*+\)|(?<=.)\{[^{}]*+\}", b"()", code[found.end() - 1 : end])
        embedded = [tuple(each.decode().split(".")) for each in _GO_EMBEDDED.findall(body)]
        yield Head(found[1].decode(), found.start(1), end, embedded)
