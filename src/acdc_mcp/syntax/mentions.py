"""What the characters around a name tell with no parser: whether it is called, and whether it may be defined there."""

import re
from collections.abc import Iterator
from functools import lru_cache

from acdc_mcp.syntax.language import Language, load

_REACH = 400
_WORD = rb"[\w$\x80-\xff]"
_GENERICS = rb"(?:(?:::)?<(?:[^<>();]|<(?:[^<>();]|<[^<>();]{0,200}+>){0,200}+>){0,300}+>)?"
_CALL = re.compile(rb"%s(?:[!?]|\?\.)?\s{0,2}\(|`" % _GENERICS)
_DECLARING = re.compile(
    rb"(?:\b(?:def|defp|defmacrop?|defguard|defdelegate|fn|func|fun|function\*?|class|interface|trait|object|module"
    rb"|defmodule|namespace|protocol|record|typealias|macro_rules!|message|service|rpc|define|spec)[ \t]++"
    rb"(?:<[^<>]*+> )?(?:\w++[.:])*+|^func \([^()]*+\) |^[ \t]*+(?:pub\S* |export |declare )*+(?:type|enum) )\Z"
)
_NEW = re.compile(rb"\bnew\s++[\w.\\:]*+\Z")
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
    """Finds where the name stands as a whole word."""
    return (found.start() for found in _finder(name).finditer(text))


def is_call(language: Language, code: bytes, start: int, end: int) -> bool:
    """`code` is as `only_code` leaves it."""
    before, after = code[max(code.rfind(b"\n", 0, start) + 1, start - _REACH) : start], code[end : end + 3]
    if _CALL.match(code, end, end + _REACH) or _NEW.search(before):
        return True
    if language.calls_take_blocks:
        return after.startswith(b" {") and not before.rstrip().endswith((b":", b"extends", b"with"))
    if language.calls_need_no_brackets:
        is_bound = re.match(rb" ?=(?![=~>])|:(?!:)", after) or before.endswith((b"@", b"$")) or before[-2:] == b" :"
        return not is_bound and not after.startswith(b".")
    return False


def may_define(language: Language, text: bytes, name: str) -> bool:
    """It is false only if each place plainly uses the name, so that parsing would find no definition of it."""
    return any(may_define_at(language, text, at, at + len(name.encode())) for at in occurrences(text, name))


def may_define_at(language: Language, text: bytes, start: int, end: int) -> bool:
    before = text[max(text.rfind(b"\n", 0, start) + 1, start - _REACH) : start]
    bare, after = before.strip(), text[end : end + 40].lstrip(b" \t")
    if language.is_plain_use and load(language.is_plain_use)(bare, after):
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
    is_statement = language.definitions_have_a_lead and not bare and before and after.startswith(b"(")
    return not is_statement or (text[start : start + 1].isupper() and not text[start:end].isupper())
