"""A quick guess at the names that a file declares.

Parsing every file would cost more than the rest of indexing, so these patterns read single lines. They feed ranking,
and tell `find_symbol` which files to parse first. A group's first letter says what it captures: a Type, a Function or
a Value. Every repetition is bounded or possessive, which keeps a scan linear.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from acdc_mcp.index.postings import Mark

_NAME = r"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_MODIFIERS = (
    r"(?:(?:pub(?:\([\w ]{1,20}\))?|public|private|protected|internal|fileprivate|open|export|default|declare|static"
    r"|final|abstract|sealed|partial|async|unsafe|extern(?: \"\w+\")?|inline|override|data|suspend|mutating|operator"
    r"|readonly|actual|expect|local|@\w++"
    r"|(?:const|class|enum|case|fun)(?= (?:fn|func|class|enum|interface|var) )) ){0,6}+"
)
_TYPE = (
    r"(?:class|struct|interface|enum|trait|type|typealias|union|record|protocol|object|actor|module|defmodule"
    rf"|defprotocol|message|service) (?:[A-Z0-9_]{{1,40}}_(?:API|EXPORT) )?(?:\w++(?:\.|::)){{0,8}}+(?P<t1>{_NAME})"
)
_FUNCTION = (
    r"(?:def|fn|func|function\*?|fun|defp|defmacrop?|defguard|macro_rules!|sub|rpc) "
    r"(?:\([^)\n]{1,100}\) |<[^>\n]{1,100}> )?"
    rf"&?(?:\w++\.)?(?P<f1>{_NAME})"
)
_KEYWORDS = rf"{_MODIFIERS}(?:{_TYPE}|{_FUNCTION})"
_NOT_A_STATEMENT = r"(?!(?:return|new|throw|else|await|yield|case|if|for|while|switch|catch|using|delete|goto|do)\b)"
_TYPED_METHOD = (
    rf"{_NOT_A_STATEMENT}(?:[\w.:<>\[\],?]++[ *&]++){{1,10}}(?:\w++(?:::|\.))*+~?(?P<f2>{_NAME})(?:<[\w, ]++>)?\("
)
_NOT_AN_IMPORT = r"""(?! ++= (?:await |_\w++\()?(?:require|import)(?:\([^()\n]{1,200}\)| ?["'][^\s]++)[\w.)]*+[;,]?$)"""
_TOP_VALUE = (
    rf"{_MODIFIERS}(?:const|let|var|val) (?P<v1>{_NAME}){_NOT_AN_IMPORT}"
    rf"|(?P<v2>{_NAME}){_NOT_AN_IMPORT}(?:: [^=\n]{{1,100}})? ?=(?!=)"
)
# `exports.a = a` only passes on what another line declares, and compilers write `exports.a = void 0` ahead of it.
_EXPORT = rf"(?:module\.)?exports\.(?P<v3>{_NAME}){_NOT_AN_IMPORT} = (?!(?P=v3)\b(?![.(])|(?:exports\.\w++ = )*+void 0)"
_CONSTANT = rf"{_MODIFIERS}(?:const |val |let )?(?:[\w<>\[\]]++ )?(?P<v3>[A-Z]\w*+)(?:: [^=\n]{{1,100}})? ++= "
# An annotation has no type before it and no body after it, as `UFUNCTION(BlueprintCallable)` on a line of its own.
_NOT_AN_ANNOTATION = r"(?![A-Z][A-Z0-9_]++\([^\n]{0,300}\)\n\s*+\w)"
_C_TOP_LEVEL = (
    rf"# *+define[ \t]++(?:(?P<f3>{_NAME})\(|(?P<v4>{_NAME}))"
    rf"|(?:typedef )?(?:struct|union|enum) (?P<t2>{_NAME})\s?\{{"
    rf"|(?:\}} ?|typedef (?:\w++[ \t*]++){{1,6}})(?P<t3>{_NAME});|typedef [^(\n]{{1,100}}+\(\*(?P<t4>{_NAME})"
    rf"|(?=[A-Za-z_]){_NOT_AN_ANNOTATION}(?:[\w:<>,]++[ \t*&]++){{0,10}}(?:\w++::)*+"
    rf"(?:(?P<f4>{_NAME}) ?\([^;{{}}]{{0,600}}+\{{|(?P<v5>{_NAME})(?:\[\w*+\])? =)"
)
_SCRIPT_METHOD = (
    rf"{_NOT_A_STATEMENT}{_MODIFIERS}(?:[gs]et |\*|#)?(?P<f2>{_NAME})(?:<[^\n(]{{1,100}}+)?\((?:[^\n()]{{0,200}}+\)"
    r"(?::[^\n]{1,200}| )\{|$)"
    rf"|{_MODIFIERS}(?:const |let |var )?(?:\w++\.){{0,4}}+(?P<f3>{_NAME})(?: =|:) (?:async )?"
    r"(?:function\b|\([^\n()]{0,200}+\)(?::[^=\n]{1,100}+| )=>)"
)
_CPP_CLASS = rf"(?:class|struct) (?:[A-Z_]++ )?(?P<t1>{_NAME}) ?(?:final|[:{{\n])"
_PROPERTY = r"public [^\n(=]{1,100} (?P<v1>\w++)\s++\{"
_INDENT = r"[ \t]*+"

_FAMILIES = {
    "c": _C_TOP_LEVEL,
    "h": rf"{_C_TOP_LEVEL}| *+(?:{_CPP_CLASS}|(?<= ){_TYPED_METHOD})",
    "cc cpp cxx hh hpp hxx cu mm m": rf"{_C_TOP_LEVEL}|{_INDENT}(?:{_KEYWORDS}(?!;)|{_TYPED_METHOD})",
    "java cs dart groovy": rf"{_INDENT}(?:{_KEYWORDS}|{_TYPED_METHOD}|{_CONSTANT}|{_PROPERTY})",
    "js jsx mjs cjs ts tsx mts cts vue svelte": rf"{_INDENT}(?:{_KEYWORDS}|{_SCRIPT_METHOD}|{_EXPORT})|{_TOP_VALUE}",
    "sh bash zsh bats": rf"{_INDENT}(?:{_FUNCTION}|(?P<f2>{_NAME}) ?\(\))|{_TOP_VALUE}",
    "py pyi pyx go rs rb php kt kts swift scala ex exs lua pl pm zig jl nim cr proto r": (
        rf"{_INDENT}{_KEYWORDS}|{_TOP_VALUE}|{_INDENT}{_CONSTANT}"
    ),
}
_SOURCE_BY_EXTENSION = {extension: source for names, source in _FAMILIES.items() for extension in names.split()}
_WITHOUT_PATTERNS = "hs ml mli fs erl clj cljs el lisp elm sql tf v sv vhd f90 pas d s asm sol"
_MARK_BY_LETTER = {"t": Mark.TYPE, "f": Mark.FUNCTION, "v": Mark.VALUE}


@cache
def _compile(source: str) -> tuple[re.Pattern[bytes], list[Mark]]:
    # A leading newline, unlike `^`, lets the engine jump from line to line.
    pattern = re.compile(f"\n(?:{source})".encode(), re.MULTILINE)
    return pattern, [_MARK_BY_LETTER[name[0]] for name in pattern.groupindex]


@lru_cache(maxsize=64)
def _family(path: str) -> tuple[re.Pattern[bytes], list[Mark]] | None:
    source = _SOURCE_BY_EXTENSION.get(path.rpartition(".")[2].lower())
    return _compile(source) if source else None


def has_declarations(path: str) -> bool:
    return _family(path) is not None


def is_in_a_programming_language(path: str) -> bool:
    extension = path.rpartition(".")[2].lower()
    return extension in _SOURCE_BY_EXTENSION or extension in _WITHOUT_PATTERNS.split()


def declared_names(path: str, text: bytes) -> Iterator[tuple[Mark, list[bytes]]]:
    """The names that the file seems to declare, in groups of one kind."""
    if family := _family(path):
        pattern, marks = family
        for mark, column in zip(marks, zip(*pattern.findall(b"\n" + text), strict=True), strict=False):
            if names := list(filter(None, column)):
                yield mark, names


def declared_at(path: str, text: bytes, line_start: int) -> tuple[Mark, bytes] | None:
    """What the line that starts at this offset seems to declare."""
    if (family := _family(path)) and (match := family[0].match(b"\n" + text[line_start : line_start + 1000])):
        group = match.lastindex or 1
        return family[1][group - 1], match[group]
    return None


def declaring_lines(path: str, text: bytes) -> Iterator[tuple[int, str]]:
    """The number and text of each line that seems to declare something."""
    if family := _family(path):
        number, counted = 1, 0
        for match in family[0].finditer(b"\n" + text):
            start = match.start()
            number, counted = number + text.count(b"\n", counted, start), start
            yield number, text[start : text.find(b"\n", start)].decode()
