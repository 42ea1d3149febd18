"""Overwrites a text's comments and strings with spaces, so that what is left is code, at the same offsets.

This needs no parser and is about twenty times as fast as one. Code that is interpolated into a string stays.
A closing quote is always optional in these patterns: one that could fail late would make a scan quadratic.
"""

import re
from collections.abc import Iterator
from functools import cache

_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_DEEPEST_INTERPOLATION = 4

_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_LINE_BRACES = _BRACES.replace("[^{}]", r"[^{}\n]")
_BRACKETS = r"\((?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+\)"
_BLOCK = r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_SLASHES = rf"//[^\n]*+|{_BLOCK}"
_HASH = r"#[^\n]*+"
_DOUBLE = r'"(?:[^"\\\n]++|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]++|\\.)*+'?"
_LONG_DOUBLE = r'"(?:[^"\\]++|\\.)*+"?'
_LONG_SINGLE = r"'(?:[^'\\]++|\\.)*+'?"
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
_RAW_TRIPLE = r'""".*?(?:"""++|\Z)'
_CHARACTER = r"'(?:[^'\\\n][\x80-\xbf]{0,3}|\\[^\n][^'\n]{0,9})'"
_REGEX = (
    r"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?;{>~] /)|(?<=return /)|(?<=  /)|(?<=\t/))(?![*/> =])"
    r"(?:[^/\\\n\[]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,100}+\]){1,300}+/"
)
_HEREDOC = r"""<<[<~-]?['"]?(?P<end>[A-Z_]{2,30}+)['"]?(?=[\n.,) ]).*?(?:\n[ \t]*+(?P=end)\b|\Z)"""
_C = rf"""{_SLASHES}|"(?<=R")(?P<tag>\w{{0,16}})\(.*?(?:\)(?P=tag)"|\Z)|{_DOUBLE}|{_CHARACTER}"""
_HASH_STRING = rf'"(?:[^"\\#]++|\\.|#{_LINE_BRACES}|#)*+"?'

# By language: its comments and strings, and the code that a string may hold, whose group is what to keep.
_SYNTAX = {
    "c cpp": (_C, ""),
    "go": (rf"{_SLASHES}|{_DOUBLE}|{_CHARACTER}|`[^`]*+`?", ""),
    "java": (rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_CHARACTER}", ""),
    "rust": (
        rf"""{_SLASHES}|#(?<=r#)(?P<more>#{{0,8}})".*?(?:"#(?P=more)|\Z)|"(?<=\br")[^"]*+"?|{_LONG_DOUBLE}|{_CHARACTER}""",
        "",
    ),
    "python": (rf"""{_HASH}|{_TRIPLE}|{_TRIPLE.replace('"', "'")}|{_DOUBLE}|{_SINGLE}""", rf"\{{\{{|({_BRACES})"),
    "javascript typescript tsx vue svelte": (
        rf"""//(?<!\w://)[^\n]*+|{_BLOCK}|{_REGEX}|{_DOUBLE}|'(?<!\w'){_SINGLE[1:]}|<!--.*?(?:-->|\Z)"""
        rf"|`(?:[^`\\$]++|\\.|\${_BRACES}|\$)*+`?",
        rf"\$({_BRACES})",
    ),
    "kotlin scala": (
        rf"""{_SLASHES}|{_RAW_TRIPLE}|"(?:[^"\\\n$]++|\\.|\${_LINE_BRACES}|\$)*+"?|{_CHARACTER}""",
        rf"\$({_BRACES})",
    ),
    "csharp": (rf"""{_SLASHES}|{_RAW_TRIPLE}|"(?<=@")(?:[^"]++|"")*+"?|{_DOUBLE}|{_CHARACTER}""", rf"({_BRACES})"),
    "swift": (rf"""{_SLASHES}|{_TRIPLE}|"(?:[^"\\\n]++|\\{_BRACKETS}|\\.)*+"?""", rf"\\({_BRACKETS})"),
    "php": (rf"{_SLASHES}|#(?!\[)[^\n]*+|{_HEREDOC}|{_LONG_DOUBLE}|{_LONG_SINGLE}", rf"(?=\{{\$)({_BRACES})"),
    "ruby": (
        rf"{_HASH}|\n=begin.*?(?:\n=end|\Z)|{_HEREDOC}|{_REGEX}|{_HASH_STRING}|{_SINGLE}|\$['\"]",
        rf"#({_BRACES})",
    ),
    "elixir": (
        rf"{_HASH}|{_TRIPLE}|~[rR]/(?:[^/\\\n]++|\\.)*+/?|{_HASH_STRING}|{_SINGLE}|\?(?<!\w\?)['\"#]",
        rf"#({_BRACES})",
    ),
    "bash": (rf"#(?<![^\s;]#)[^\n]*+|{_HEREDOC}|{_LONG_DOUBLE}|'[^']*+'?|\\.", rf"\$({_BRACKETS}|{_BRACES}|\w++)"),
    "lua": (
        rf"--\[(?P<a>={{0,8}})\[.*?(?:\](?P=a)\]|\Z)|--[^\n]*+|\[(?P<b>={{0,8}})\[.*?(?:\](?P=b)\]|\Z)|{_DOUBLE}|{_SINGLE}",
        "",
    ),
    "sql": (rf"--[^\n]*+|{_BLOCK}|'[^']*+'?", ""),
    "graphql": (rf"{_HASH}|{_TRIPLE}|{_DOUBLE}", ""),
    "terraform": (
        rf"""{_HASH}|{_SLASHES}|{_HEREDOC}|"(?:[^"\\\n$]++|\\.|\${_LINE_BRACES}|\$)*+"?""",
        rf"\$({_BRACES})",
    ),
}
_ANY_OTHER = (rf"{_SLASHES}|#(?<!\S#) [^\n]*+|{_DOUBLE}|'(?<!\w'){_SINGLE[1:]}", "")
_BY_LANGUAGE = {language: syntax for languages, syntax in _SYNTAX.items() for language in languages.split()}
# In these languages only a string with such a prefix holds code.
_PREFIXES = {"python": (b"f", b"F", b"fr", b"rf"), "csharp": (b"$", b"$@"), "scala": (b"s", b"f", b"raw")}
# In markup, an attribute's value is code: `@click="save(draft)"`.
_BOUND_ATTRIBUTE = re.compile(rb"""(?:\s[@:#]|\sv-)[\w.:\[\]-]{1,60}=\Z""")


def only_code(language: str, text: bytes, depth: int = 0) -> bytes:
    """A string keeps its quotes, so that one can still see where it stood."""
    tokens, interpolation = _patterns(language)
    prefixes = _PREFIXES.get(language, b"")

    def blank(token: re.Match[bytes]) -> bytes:
        found = token[0]
        spaces = found.translate(_SPACES)
        if found[0] not in b"\"'`<" or len(found) < 2:
            return spaces
        start = token.start()
        if language == "vue" and _BOUND_ATTRIBUTE.search(text, max(0, start - 64), start):
            return found
        kept = bytearray(spaces if found[0] == ord("<") else found[:1] + spaces[1:-1] + found[-1:])
        if interpolation and depth < _DEEPEST_INTERPOLATION and text.endswith(prefixes, 0, start):
            for inside in interpolation.finditer(found):
                if inside[1]:
                    kept[inside.start(1) : inside.end(1)] = only_code(language, inside[1], depth + 1)
        return bytes(kept)

    return tokens.sub(blank, text)


def strings_and_comments(language: str, text: bytes) -> Iterator[re.Match[bytes]]:
    return _patterns(language)[0].finditer(text)


@cache
def _patterns(language: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes] | None]:
    tokens, interpolation = _BY_LANGUAGE.get(language, _ANY_OTHER)
    return re.compile(tokens.encode(), re.DOTALL), re.compile(interpolation.encode()) if interpolation else None


def closing_brackets(code: bytes, pair: bytes = b"{}") -> dict[int, int]:
    """For the offset of each opening bracket, the offset just after its partner, or the text's end."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for bracket in re.finditer(b"[%s]" % re.escape(pair), code):
        if bracket[0] == pair[:1]:
            opened.append(bracket.start())
        elif opened:
            ends[opened.pop()] = bracket.end()
    return ends | dict.fromkeys(opened, len(code))
