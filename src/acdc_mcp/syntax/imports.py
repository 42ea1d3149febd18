"""The names that a file takes from other files, or passes on, read by pattern."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

EVERYTHING = "*"
"""Stands for the local name of an import that brings in all of a module's names."""
DEFAULT = "default"
"""What JavaScript calls a module's one unnamed export."""


class Import(NamedTuple):
    local: str
    """What this file calls it. For a Go package without an alias, it is empty."""
    module: str
    """As it is spelled. It is empty where a file exports one of its own names under another."""
    name: str
    """What the module calls it, or nothing for the module itself."""
    span: tuple[int, int]
    """Of the whole statement."""


Reader = Callable[[str, str], Iterator[Import]]

_PYTHON = re.compile(
    r"(?:from[ \t]++([\w.]++)[ \t]*+import|import(?<!\wimport))\b[ \t]*+"
    r"(?:\(([^()]{0,20000}+)\)|((?:[^\n;\\]|\\\n){1,5000}+))"
)
_SCRIPT = re.compile(
    r"(?:import|export)\b(?<![\w.]......)\s*+(?:type\s++(?=[\w$*{]))?"
    r"(?P<first>(?!(?:default|const|let|var|class|function)\b)[\w$]++)?\s*+,?\s*+"
    r"(?:(?P<star>\*)\s*+(?:as\s++(?P<space>[\w$]++))?|\{(?P<list>[^{}]{0,20000}+)\})?\s*+"
    r"(?:from\s*+(?P<module>['\"][^'\"\n]*+['\"])|(?<=\})|(?<=\}\s))"
)
_REQUIRE = re.compile(
    r"(?:(?<![\w$.])(?P<whole>[\w$.]++)|\{(?P<list>[^{}=]{0,2000}+)\})\s*+=\s*+"
    r"(?:\w++\()?(?:require|await import)\(\s*+"
    r"(?P<module>['\"][^'\"\n]*+['\"])\s*+\)(?:\.(?P<member>[\w$]++)(?!\())?"
)
_OWN_DEFAULT = re.compile(
    r"(?:export\s++default|(?:module\.exports|export)\s*+=)\s*+(?:exports\s*+=\s*+)?"
    r"(?:(?P<declares>(?:async\s++|abstract\s++)?(?:function\*?|class))\s++)?(?P<name>[\w$]++)(?(declares)|(?=;|\n))"
)
_GO = re.compile(r"^import\s*+(?:\([^()]*+\)|[^\n]*+)", re.MULTILINE)
_GO_ITEM = re.compile(r"(?:(?<!\w)(?!import\b)([\w.]++)[ \t]++)?([\"`][^\"`\n]*+[\"`])")
_DOTTED = re.compile(
    r"^[ \t]*+(?:pub(?:\([\w ]*+\))? ++|global ++)?(?P<word>import|using|use|alias)[ \t]++"
    r"(?:(?:static|function|const|namespace) ++)?(?:(?P<alias>\w++) ?= ?)?"
    r"(?P<tree>(?:[\w.:\\*]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}|,? as:? \w++)++)(?=[;\n,])",
    re.MULTILINE,
)
_TREE_TOKEN = re.compile(r"(?:,? as:? |=> ?)(\w++)|([\w*]++)|[{},]")
_PACKAGE = re.compile(rb"^[ \t]*+(?:package|namespace)[ \t]++([\w.\\]++)", re.MULTILINE)


def imports_in(language: str, text: bytes, code: bytes) -> list[Import]:
    """`code` is the text as `only_code` leaves it. Latin-1 keeps each byte at its offset."""
    read = _READERS.get(language)
    return list(read(text.decode("latin-1"), code.decode("latin-1"))) if read else []


def package_in(code: bytes) -> str:
    """The package or namespace that the file says it is in."""
    found = _PACKAGE.search(code, 0, 20_000)
    return found[1].decode().replace("\\", ".") if found else ""


def _renames(listing: str) -> Iterator[tuple[str, str]]:
    """Each item's own name, and its local one."""
    for item in listing.split(","):
        if words := re.findall(r"[\w$.*]++", re.sub(r"^\s*+type\s++(?=[\w$])", "", item)):
            yield words[0], words[-1]


def _python(text: str, code: str) -> Iterator[Import]:
    for found in _PYTHON.finditer(code):
        for name, local in _renames(found[2] or found[3] or ""):
            if found[1]:
                yield Import(local, found[1], "" if name == EVERYTHING else name, found.span())
            elif local != name:
                yield Import(local, name, "", found.span())
            else:
                top = name.partition(".")[0]
                yield Import(top, top, "", found.span())


def _script(text: str, code: str) -> Iterator[Import]:
    def module_of(found: re.Match[str]) -> str:
        return text[found.start("module") + 1 : found.end("module") - 1] if found["module"] else ""

    for found in _SCRIPT.finditer(code):
        module, span = module_of(found), found.span()
        if found["first"] and module:
            yield Import(found["first"], module, DEFAULT, span)
        if found["star"]:
            yield Import(found["space"] or EVERYTHING, module, "", span)
        yield from (Import(local, module, name, span) for name, local in _renames(found["list"] or ""))
    for found in _REQUIRE.finditer(code) if "require(" in code or "import(" in code else ():
        module, span = module_of(found), found.span()
        if found["whole"] == "module.exports":
            yield from (Import(EVERYTHING, module, "", span), Import(DEFAULT, module, DEFAULT, span))
        elif found["whole"]:
            yield Import(found["whole"].rpartition(".")[2], module, found["member"] or "", span)
        yield from (Import(local, module, name, span) for name, local in _renames(found["list"] or ""))
    for found in _OWN_DEFAULT.finditer(code):
        yield Import(DEFAULT, "", found["name"], (0, 0) if found["declares"] else found.span())


def _go(text: str, code: str) -> Iterator[Import]:
    for found in _GO.finditer(code):
        for item in _GO_ITEM.finditer(code, *found.span()):
            local = EVERYTHING if item[1] == "." else item[1] or ""
            yield Import(local, text[item.start(2) + 1 : item.end(2) - 1], "", found.span())


def _dotted(text: str, code: str) -> Iterator[Import]:
    """`import a.b.C`, `use a::{b, c::D as E}`, `using A.B`, `alias A.B, as: C`. The module is joined by dots."""
    for found in _DOTTED.finditer(code):
        for parts, alias in _leaves(found["tree"]):
            *module, name = parts[:-1] if parts[-1] == "self" and parts[1:] else parts
            if name in (EVERYTHING, "_"):
                yield Import(EVERYTHING, ".".join(module), "", found.span())
                continue
            yield Import(found["alias"] or alias or name, ".".join(module), name, found.span())
            if found["word"] in ("using", "import") and not (found["alias"] or alias):  # it may be a namespace
                yield Import(EVERYTHING, ".".join([*module, name]), "", found.span())


def _leaves(tree: str) -> Iterator[tuple[list[str], str]]:
    """Each whole path in a tree such as `a::{b, c as d}`, with its alias."""
    starts: list[list[str]] = [[]]
    parts: list[str] = []
    alias = ""
    for token in _TREE_TOKEN.finditer(tree + ","):
        if token[1] or token[2]:
            alias, parts = token[1] or "", [*parts, token[2]] if token[2] else parts
        elif token[0] == "{":
            starts.append(starts[-1] + parts)
            parts = []
        else:
            if parts:
                yield starts[-1] + parts, alias
            parts, alias = [], ""
            if token[0] == "}" and starts[1:]:
                starts.pop()


_READERS: dict[str, Reader] = {"python": _python, "go": _go}
_READERS |= dict.fromkeys(("javascript", "typescript", "tsx", "vue", "svelte"), _script)
_READERS |= dict.fromkeys(("java", "kotlin", "scala", "csharp", "rust", "php", "elixir", "cpp"), _dotted)
