"""Hides comments and directives from the grammars, which fail on an `#if` in mid-declaration.

What is hidden is overwritten with spaces, so offsets stay those of the file.
"""

import re
from dataclasses import dataclass

from acdc_mcp.syntax.blanking import SLASHES
from acdc_mcp.syntax.definitions import Extent
from acdc_mcp.syntax.preparing import hide
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

# Every branch starts with a literal, which lets the regex engine skip quickly, and none can fail late.
_COMMENT = SLASHES.encode()
_QUOTED = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\[^\n][0-9a-fA-F]{0,8})'"""
_RAW = rb'"(?<=R")(?P<tag>\w{0,16})\(.*?(?:\)(?P=tag)"|\Z)|"(?<=@")(?:[^"]++|"")*+"?|""".*?(?:"""|\Z)'
_DIRECTIVE = rb"""#[ \t]*+(?P<word>\w*+)(?:[^\n\\/"']++|\\.|%s|%s|[/'])*+""" % (_COMMENT, _QUOTED)
_TOKEN = re.compile(b"|".join((_COMMENT, _RAW, _QUOTED, _DIRECTIVE)), re.DOTALL)
_DEFINE = re.compile(rb"#\s*+define(?:\s|\\\n)++([\w$]{1,500})(?:\([^)]{0,1000}\))?")
_NEVER = re.compile(rb"#\s*+if\s++(?:0|false)\s*+(?:/|\Z)")
_WITHOUT_BRACES = bytes.maketrans(b"{};", b"___")
"""Braces are counted later, and those in strings must not be."""


@dataclass
class _Branch:
    start: int
    dead: bool
    follows_kept: bool
    """Whether an earlier branch of the same `#if` was kept."""


def hide_directives(text: bytes, time_limit: TimeLimit, wanted: bytes = b"") -> tuple[bytearray, list[Extent]]:
    """Gives the code alone, and the macros that it defines whose names hold `wanted`."""
    code = bytearray(text)
    macros: list[Extent] = []
    branches: list[_Branch] = []
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if text[start] in b"\"'":
            code[start:end] = token[0].translate(_WITHOUT_BRACES)
            continue
        hide(code, start, end)
        if (word := token["word"]) is None:
            continue
        if time_limit.past(STOP_READING):
            return code[:start], macros
        if word != b"define":
            _follow_conditional(code, branches, word, token)
        elif (define := _DEFINE.match(text, start, end)) and wanted in define[1]:
            signature_end = define.end() if b"\n" in token[0] else end
            macros.append(Extent("macro", (define[1].decode(),), define.start(1), start, start, signature_end, end))
    return code, macros


def _follow_conditional(code: bytearray, branches: list[_Branch], word: bytes, token: re.Match[bytes]) -> None:
    """Keeps the first live branch, and each other that is whole: both versions of a function, but one of its head."""
    if word.startswith(b"if"):
        branches.append(_Branch(token.end(), dead=bool(_NEVER.match(token[0])), follows_kept=False))
    elif branches and word.startswith((b"el", b"endif")):
        branch = branches.pop()
        if branch.dead or (branch.follows_kept and not _is_whole(code[branch.start : token.start()])):
            hide(code, branch.start, token.start())
        if word != b"endif":
            branches.append(_Branch(token.end(), dead=False, follows_kept=branch.follows_kept or not branch.dead))


def _is_whole(branch: bytearray) -> bool:
    balanced = branch.count(b"{") == branch.count(b"}") and branch.count(b"(") == branch.count(b")")
    return balanced and branch.rstrip().endswith((b";", b"}"))
