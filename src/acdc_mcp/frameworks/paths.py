"""The paths of routes: how frameworks spell their parameters, and which requests they match.

A pattern is a string in which each part that is not literal holds both its spelling and a regex. Patterns are joined
as strings are. In a request, `HOLE` stands for a value that is filled in at run time, and matches any parameter.
"""

import re
from functools import lru_cache
from typing import Any

import re2

from acdc_mcp.facts.model import HOLE
from acdc_mcp.search.exact.matcher import compile_re2

BUILT = "…"
"""This is shown for the part of a route that is built at run time."""
SEGMENT, REST = "[^/]+", ".*"
_PART = re.compile("\1([^\2]*)\2([^\3]*)\3")
_CONVERTERS = {"int": "[0-9]+", "float": "[0-9.]+", "slug": r"[-\w]+", "uuid": "[-0-9a-fA-F]{32,36}", "path": REST}
_GROUP = r"\((?:\\.|[^()\\]|\((?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\))*\)"
_PARAMETER = re.compile(
    r"<(?:(?P<converter>\w+)(?:\([^)]*\))?:)?\w+>"  # <int:id>
    r"|\{(?P<rest>\*\w+|\w+\.\.\.)\}|\{\w+(?::(?P<braced>(?:[^{}]|\{[^{}]*\})+))?\}"  # {*a}, {a...}, {id:[0-9]+}
    rf"|(?P<optional>/:\w+\?)|(?<!\w):\w+(?P<bracketed>\((?![/.]){_GROUP[2:]})?"  # /:id?, :id(\d+)
    r"|(?P<any>/\*\*|/\[\[\.\.\.\w+\]\])|(?P<star>\*\w*|\[\.\.\.\w+\])|\[\w+\]"  # /**, *rest, [id]
)
_OPTIONAL = re.compile(r"\(([/.][^()]*)\)|\{(/[^{}]*)\}")
_REGEX_TOKEN = re.compile(rf"({_GROUP}|\[(?:\\.|[^]\\])+\]|\\.|.)([?*+]\??|\{{[\d,]+\}})?", re.DOTALL)


def part(spelling: str, regex: str) -> str:
    return f"\1{spelling}\2{regex}\3"


def parameter(spelling: str, regex: str = SEGMENT) -> str:
    return part(spelling, rf"(?:{regex}|[^/]*\x00[^/]*)")


OPTIONAL_SLASH, UNKNOWN_PREFIX = part("", "/?"), part(BUILT, "")


def declared(text: str) -> str:
    """Reads a path in the notation of any framework. They differ, but seldom give one spelling two meanings."""
    parts: list[str] = []

    def put_aside(pattern: str) -> str:
        parts.append(pattern)
        return chr(0xE000 + len(parts) - 1)

    def restored(rest: str) -> str:
        return rest.translate({0xE000 + at: each for at, each in enumerate(parts)})

    def optional(match: re.Match[str]) -> str:
        return put_aside(part(shown(restored(match[0])), f"(?:{regex_of(restored(match[1] or match[2]))})?"))

    text, count = _PARAMETER.sub(lambda it: put_aside(_parameter(it)), text.replace("/(:", "(/:")), 1
    while count:
        text, count = _OPTIONAL.subn(optional, text)
    return restored(text)


def _parameter(match: re.Match[str]) -> str:
    if match["any"] or match["optional"]:
        return part(match[0], "(?:/.*)?" if match["any"] else "(?:/[^/]+)?")
    if match["rest"] or match["star"]:
        return parameter(match[0], REST)
    regex = match["braced"] or match["bracketed"] or SEGMENT
    return parameter(match[0], _CONVERTERS.get(match["converter"] or regex, regex))


def from_regex(regex: str) -> str:
    """Reads a path that is written as a regex. A named group is shown as `<name>`."""
    pattern = ""
    for token, count in _REGEX_TOKEN.findall(regex.removeprefix("^").removesuffix("$").removesuffix(r"\Z")):
        plain = re.sub(r"\(\?P<\w+>", "(?:", token + count)
        if named := re.match(r"\(\?P(<\w+>)", token):
            pattern += parameter(named[1], plain)
        elif token == "/" and count == "?":
            pattern += OPTIONAL_SLASH
        elif count or token[0] in "([" or (token[0] == "\\" and token[1:].isalpha()):
            pattern += parameter(token + count, plain)
        else:
            pattern += token[-1]
    return pattern


def joined(prefix: str, path: str) -> str:
    """Puts one slash between two patterns. A prefix that is built at run time is taken to be empty."""
    prefix = re.sub(f"/?{HOLE}+", UNKNOWN_PREFIX, prefix)
    if not path or path.startswith(("\1/", "\1(/", "\1(.", "\1{/", "\1\2", UNKNOWN_PREFIX)):
        return prefix.removesuffix("/") + path if path else prefix
    return f"{prefix.removesuffix('/')}/{path.removeprefix('/')}"


def shown(pattern: str) -> str:
    return _PART.sub(r"\1", pattern) or "/"


def regex_of(pattern: str) -> str:
    pieces = _PART.split(pattern)
    return "".join(re2.escape(it) if at % 3 == 0 else it if at % 3 == 2 else "" for at, it in enumerate(pieces))


@lru_cache(maxsize=8192)
def words(pattern: str) -> list[str]:
    """Lists the words that every request of the path holds."""
    return re.findall(r"\w+", _PART.sub(" ", pattern))


@lru_cache(maxsize=8192)
def _compiled(pattern: str) -> Any:
    """RE2 keeps a project's regex from hanging us. One that it cannot read counts as a plain parameter."""
    try:
        return compile_re2(regex_of(pattern))
    except re2.error:
        return compile_re2(regex_of(_PART.sub(lambda it: parameter(it[1]) if it[1] else it[0], pattern)))


def matches(pattern: str, request: str) -> bool:
    return all(each in request for each in words(pattern)) and bool(_compiled(pattern).fullmatch(request))


def outline(pattern: str) -> str:
    """Gives the request that a path stands for, with a hole for each parameter."""
    return _PART.sub(lambda it: HOLE if it[1][:1] not in ("", "/", "(", BUILT) else "", pattern)


def is_all_parameters(pattern: str) -> bool:
    return not words(pattern) and HOLE in outline(pattern)


def breadth(pattern: str) -> list[int]:
    """Orders the paths that match one request. A literal segment wins over a parameter, and that over a wildcard."""
    marked = _PART.sub(lambda it: "\3" if re.search(r"\.[*+]", it[2]) else "\2" * (it[1] not in ("", BUILT)), pattern)
    return [3 if "\3" in it else 2 if it == "\2" else int("\2" in it) for it in marked.split("/") if it]


def constraints(pattern: str) -> int:
    return sum(bool(spelling) and not regex.startswith(f"(?:{SEGMENT}|") for spelling, regex in _PART.findall(pattern))
