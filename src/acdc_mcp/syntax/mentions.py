"""Tells by the code around a name what is done with it there, and on what."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from acdc_mcp.syntax.languages import SCRIPTS


class Use(StrEnum):
    CALL = "call"
    IMPORT = "import"
    SUBTYPE = "subtype"
    OTHER = "other mention"
    DECLARATION = "declaration"
    TEXT = "comment or string"


LITERAL = '"'
"""Stands in a chain for a string, a list or a map that is written out."""
EXPRESSION = "("
"""Stands in a chain for anything else that is no name."""

_REACH = 400
_WORD = rb"[\w$\x80-\xff]"
_WORD_BYTES = bytes(byte for byte in range(256) if re.match(_WORD, bytes([byte])))
_GENERICS = rb"(?:(?:::)?<(?:[^<>();]|<(?:[^<>();]|<[^<>();]{0,200}+>){0,200}+>){0,300}+>)?"
_CALL = re.compile(rb"%s(?:[!?]|\?\.)?\s{0,2}\(|`" % _GENERICS)
_INDEXED_CALL = re.compile(rb"\[[^\[\]\n]{1,100}+\][({]")
_CONSTRUCTION = re.compile(rb"%s(?:::|\.)new\b" % _GENERICS)
_ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_SCRIPT_METHOD = re.compile(rb"\??%s%s(?:[ \t]*+\{|:)" % (_GENERICS, _ARGUMENTS))
_DECLARING = re.compile(
    rb"(?:\b(?:def|defp|defmacrop?|defguard|defdelegate|fn|func|fun|function\*?|class|interface|trait|object|module"
    rb"|defmodule|namespace|protocol|record|typealias|macro_rules!|message|service|rpc|define|spec)[ \t]++"
    rb"(?:<[^<>]*+> )?(?:\w++[.:])*+|^func \([^()]*+\) |^[ \t]*+(?:pub\S* |export |declare )*+(?:type|enum) )\Z"
)
_TYPE_BEFORE = re.compile(rb"(?:(?P<word>\w++)|\w(?:<.*>|\[\])\??)(?:[ \t]++[*&]*+|[*&]++[ \t]++)(?:\w++::)*+~?\Z")
_NO_TYPES = frozenset(b"return new else throw await yield case do in is as not and or goto sizeof co_return".split())
_METHOD_START = re.compile(
    rb"(?:^|[{,;}])\s*+(?:(?:async|static|get|set|public|private|protected|abstract|override) )*+\*?\Z"
)
_C_LIKE = ("c", "cpp", "java", "csharp")
_NEW = re.compile(rb"\bnew\s++[\w.\\:]*+\Z")
_NO_LITERAL = re.compile(
    rb"(?:\b(?:impl|for|struct|enum|union|trait|dyn|match|if|in)|->|[)\]]) ?[*&]?(?:\w++(?:\.|::))*+\Z"
)

_AFTER_A_NAMED_TAG = re.compile(rb"[*&),]|\w++ ?[=;,\[)]")
_NEVER_DEFINES = re.compile(
    rb"(?:[=!+/%|?\[~^<]|(?<![-*])-|&&|\b(?:return|if|new|await|throw|in|from|extends|implements|is|not|and|or|while"
    rb"|raise|assert|yield|else))\s*+[*&]?\Z"
)


@lru_cache(maxsize=32)
def _finder(name: str) -> re.Pattern[bytes]:
    # With the name first, the regex engine can search for it as a literal.
    spelled = re.escape(name.encode())
    after = rb"(?!%s)" % _WORD if re.match(_WORD, name[-1].encode()) else b""
    before = rb"(?<![\w\x80-\xff]%s)" % spelled if re.match(_WORD, name[0].encode()) else b""
    return re.compile(spelled + after + before)


def occurrences(text: bytes, name: str) -> Iterator[int]:
    """Where the name stands as a whole word."""
    return (found.start() for found in _finder(name).finditer(text))


def use_at(language: str, code: bytes, start: int, end: int) -> Use:
    """A call, a declaration or another mention. `code` is as `only_code` leaves it."""
    before = code[max(code.rfind(b"\n", 0, start) + 1, start - _REACH) : start]
    if _DECLARING.search(before[-80:] if len(before) == _REACH else before):
        return Use.DECLARATION
    if _CALL.match(code, end, end + _REACH):
        return Use.DECLARATION if _heads_a_function(language, code, before, start, end) else Use.CALL
    return Use.CALL if _is_call_without_brackets(language, code, before, end) else Use.OTHER


def _heads_a_function(language: str, code: bytes, before: bytes, start: int, end: int) -> bool:
    """In the languages that need no keyword for it."""
    if language in _C_LIKE:
        typed = _TYPE_BEFORE.search(before)
        is_in_expression = re.search(rb"[=(]", before.rpartition(b")")[2]) or before.lstrip().startswith(b"#")
        is_at_margin = re.fullmatch(rb"(?:\w++::)*+", before) and not code[start:end].isupper()
        return bool(is_at_margin or (typed and typed["word"] not in _NO_TYPES and not is_in_expression))
    if language in SCRIPTS:
        return bool(_METHOD_START.search(before) and _SCRIPT_METHOD.match(code, end, end + 5 * _REACH))
    if language == "go":
        opening = code.rfind(b"interface {", max(0, start - 20_000), start)
        return opening >= 0 and b"}" not in code[opening:start].replace(b"{}", b"")
    return False


def _is_call_without_brackets(language: str, code: bytes, before: bytes, end: int) -> bool:
    after = code[end : end + 3]
    if _NEW.search(before) or _CONSTRUCTION.match(code, end, end + _REACH):
        return True
    if re.fullmatch(rb"\s*+@[\w.]*+", before):  # a decorator
        return not after.startswith(b".")
    if language in SCRIPTS:
        return re.search(rb"(?<![\w$])<[\w.]*+\Z", before) is not None and not after.startswith(b".")
    if language in ("go", "python") and _INDEXED_CALL.match(code, end):
        return True
    if language in ("go", "rust"):
        return after.startswith((b"{",) if language == "go" else (b" {", b"![", b"! {")) and not _NO_LITERAL.search(
            before
        )
    if language in ("kotlin", "swift", "scala"):
        return after.startswith(b" {") and not before.rstrip().endswith((b":", b"extends", b"with"))
    if language in ("ruby", "elixir", "bash"):
        is_bound = re.match(rb" ?=(?![=~>])|:(?!:)", after) or before.endswith((b"@", b"$")) or before[-2:] == b" :"
        return not is_bound and not after.startswith(b"::" if language == "ruby" else b".")
    return False


def may_define(language: str, text: bytes, name: str) -> bool:
    """False only if each place plainly uses the name, so that parsing the file would find no definition of it."""
    return any(_may_define_at(language, text, at, at + len(name.encode())) for at in occurrences(text, name))


def _may_define_at(language: str, text: bytes, start: int, end: int) -> bool:
    before = text[max(text.rfind(b"\n", 0, start) + 1, start - _REACH) : start]
    bare, after = before.strip(), text[end : end + 40].lstrip(b" \t")
    if language in ("c", "cpp") and _is_use_in_c(bare, after):
        return False
    is_bound = after.startswith((b"=", b":")) and not after.startswith((b"==", b"::"))
    if is_bound or _DECLARING.search(before):
        return True
    if bare.startswith((b"//", b"* ", b"/*", b"# ")) and b"*/" not in bare:
        return False
    if bare.endswith((b".", b"->")) or _NEVER_DEFINES.search(before[-20:]):
        return False
    if bare.endswith((b"(", b",")) and bare.count(b"(") > bare.count(b")"):
        return bare.startswith((b"const (", b"var ("))
    is_statement = language in ("c", "python", "rust", "php") and not bare and before and after.startswith(b"(")
    return not is_statement or (text[start : start + 1].isupper() and not text[start:end].isupper())


def _is_use_in_c(before: bytes, after: bytes) -> bool:
    """A member that is reached, an object that is reached into, a tag that is only named, or a directive's word."""
    if before.startswith(b"#"):
        return not before.endswith(b"define")
    is_tag = before.endswith((b"struct", b"union", b"enum")) and _AFTER_A_NAMED_TAG.match(after)
    is_member = before.endswith((b".", b"->")) and not before.endswith(b"...")
    return bool(is_tag or is_member or after.startswith((b"->", b".")))


def chain_before(language: str, code: bytes, start: int) -> tuple[str, ...]:
    """What leads up to a name: `a.b(1).name` gives `a` and `b()`."""
    text = code[max(0, start - 5 * _REACH) : start]
    separators = (b"?.", b"!.", b"&.", b".", b"::", b"\\", *(_MORE_SEPARATORS.get(language, ())))
    chain: list[str] = []
    while not (text := text.rstrip()).endswith(b".."):
        separator = next((each for each in separators if text.endswith(each)), None)
        if separator is None or (separator == b"\\" and language != "php"):
            break
        text, link = _last_link(text.removesuffix(separator).rstrip())
        chain.append(link)
        if link in (LITERAL, EXPRESSION):
            break
    return tuple(reversed(chain))


_MORE_SEPARATORS = {"c": (b"->",), "cpp": (b"->",), "php": (b"?->", b"->"), "lua": (b":",)}


def _last_link(text: bytes) -> tuple[bytes, str]:
    """The text without its last name and that name's brackets, and the link that they make."""
    text, ending = text.rstrip(b"?!"), ""
    while text.endswith((b")", b"]", b"}", b">")):
        ending = "[]" if text.endswith(b"]") and not ending else ending or "()"
        closed = text
        text = _without_brackets(text).removesuffix(b"::")
        if not text[-1:].strip(b" \t\n=(,[{:"):
            inner = re.match(rb"\((?:new |await |&|\*)*+([\w.]++)(?:[({<].*)?\)\Z", closed[len(text) :], re.DOTALL)
            if inner:
                return b"", inner[1].decode().rpartition(".")[2] + "()" * (inner.end(1) < inner.end() - 1)
            return b"", EXPRESSION if closed.endswith(b")") else LITERAL
    rest = text.rstrip(_WORD_BYTES)
    if len(rest) == len(text):
        return b"", LITERAL if text.endswith((b'"', b"'", b"`", b"/")) else EXPRESSION
    return rest, text[len(rest) :].decode(errors="ignore").lstrip("$") + ending


def _without_brackets(text: bytes) -> bytes:
    closing = text[-1:]
    opening = {b")": b"(", b"]": b"[", b"}": b"{", b">": b"<"}[closing]
    at, depth = len(text) - 1, 1
    while depth and at > 0:
        at = max(text.rfind(opening, 0, at), text.rfind(closing, 0, at), 0)
        depth += 1 if text[at : at + 1] == closing else -1
    return text[:at]
