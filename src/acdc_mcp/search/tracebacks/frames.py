"""Reads the frames that Python, Node, the JVM, Go, Rust, .NET, Ruby and PHP print, and compilers' `path:line`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from acdc_mcp.index.declarations import is_in_a_programming_language
from acdc_mcp.languages import language_of
from acdc_mcp.records import Record

_LINE = r"(?P<line>[0-9]{1,7})\b"
_FORMATS = {
    "cpython": (
        rf"""(?P<indent>[ |]{{0,40}}+)File "(?P<path>[^"\n]{{1,400}})", line {_LINE}(?:, in (?P<function>\S+))?"""
        r"""(?:\n(?P=indent) {2}(?!File ")(?P<statement>\S[^\n]*+)(?:\n[ |]*+[~^]++$)?)?"""
    ),
    "jvm": (
        r"\bat (?:[\w.@-]*+/){0,2}(?P<package>(?:\w++\.)*)[\w$]++\.(?P<function>[\w$<> -]++)"
        rf"\((?P<path>[\w$-]++\.\w++):{_LINE}\)"
    ),
    "dotnet": (
        r"\bat (?P<function>[^\s(]{1,400}+)\([^()\n]*+\)(?: \[0x\w++\])? in "
        rf"(?P<path>[^\n]{{1,400}}?):(?:line )?{_LINE}"
    ),
    "rust": rf"^ *+[0-9]++: ++(?P<function>[^\n]{{1,400}}+)\n ++at (?P<path>[^\n]{{1,400}}?):{_LINE}(?::[0-9]++)?",
    "node": (
        r"\bat (?:(?:async |new )?(?P<function>[^\s(]{1,200}+)(?: [^\n(]{1,100})? \(|(?:async )?(?=(?:[\w.]++:)?[/\\]))"
        rf"(?P<path>[^\n?]{{1,400}}?)(?:\?[^\s:]*+)?:{_LINE}:[0-9]++\)?"
    ),
    "go": (
        r"^[ \t]*+(?:created by )?(?P<function>[\w./%*()\[\]-]{1,400}?)(?:\([^()\n]*+\)| in goroutine [0-9]++)?\n"
        rf"[ \t]++(?P<path>[^\n]{{1,400}}?\.(?:go|s)):{_LINE}(?: \+0x[^\n]*+)?$"
    ),
    "zend": rf"#[0-9]++ (?P<path>[^\n]{{1,400}}?)\({_LINE}\): (?P<function>[^\s(]++)[^\n]*+",
    "ruby": rf"(?:from )?(?P<path>(?<![^\s\"'])[^\s\"']{{1,400}}?):{_LINE}:in [`'](?P<function>[^'\n]{{1,200}}+)'",
    # Compilers and test runners: `a.c:3:12`, `a.ts(2,3)`, `A.java:[4,1]`, `a.php on line 4` and `a.py:7: in run`.
    "other": (
        r"(?P<path>(?<![^\s\"'`(\[=])(?:[A-Za-z]:|file:)?[^\s\"'`(\[=:]{1,400}+)"
        rf"(?::\[?|\(| on line ){_LINE}(?P<column>[:,][0-9]++[)\]]?)?(?:[:,] in (?P<function>\w++))?"
    ),
}
"""Each format is tried on the text that the earlier ones have left."""
_PATTERNS = {name: re.compile(pattern, re.MULTILINE) for name, pattern in _FORMATS.items()}
_BOILERPLATE = re.compile(
    r"Traceback \(most recent call last\):|During handling of the above[^\n]*+|The above exception was[^\n]*+"
    r"|Exception in thread \"[^\n\"]*+\"|Caused by:|goroutine [0-9]++ \[[^\n]*+|[Ss]tack (?:back)?trace:"
    r"|thread '[^\n']*+' (?:\([0-9]++\) )?panicked at|^note: [^\n]*RUST_BACKTRACE[^\n]*+|Node\.js v[^\n]*+"
    r"|^[ \t]*+(?:at [^\n]*\)|\.\.\. [0-9]++ [\w ]++|#[0-9]++ \{main\}|exit status [0-9]++|thrown in|[0-9]++: \S++)"
    r"[ \t]*+$",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_JSON_ESCAPES = {r"\\": "\\", r"\r": "", r"\n": "\n", r"\t": "\t", r"\"": '"'}
_ESCAPED_TRACEBACK = re.compile(r"\\n(?: +|\\t)(?:at |File |from |/)|\\n#0 |\A[^\n]{0,200}?\{\"\w++\":")
_ROOT_CAUSE = re.compile(r"^[ \t]*+Caused by: ", re.MULTILINE)
_TEMPLATES = ("html", "erb", "haml", "slim", "twig", "ejs", "jinja", "j2", "cshtml", "razor", "css", "scss")
# The parts of a function's name that a compiler or runtime adds: for closures and generics.
_MADE_UP = re.compile(
    r"\[[^\]]*+\]|(?:\.(?:func|gowrap|deferwrap)?[0-9]++|-range[0-9]++|-fm)++$"  # Go
    r"|(?:::\{\{?closure(?:#[0-9]++)?\}\}?|::h[0-9a-f]{16})++$|::<.*>$"  # Rust
    r"|(?:(?:block|rescue|ensure) (?:\([0-9]++ levels\) )?in )++"  # Ruby
)
_NAMELESS = re.compile(r"invoke(?:Suspend)?|apply|access|c?ctor|MoveNext|new|static|init|eval|exports")
"""Compilers give these names to code that has none in the source."""


class Frame(Record):
    path: str
    """As it was printed. For the JVM, the folders of the package and then the file's name."""
    line: int
    function: str = ""
    """The bare name of the function that holds the line, if the traceback tells it."""
    statement: str = ""
    """The line's text, which only Python prints."""
    is_in_package_folder: bool = False
    """Whether the path is a JVM package's, which ends the file's path in place of being ended by it."""


class Traceback(Record):
    frames: list[Frame]
    """Innermost first."""
    message: str
    """The text that is left."""


def read_traceback(text: str) -> Traceback:
    if not re.search(r"[:(\[ ][0-9]", text):
        return Traceback([], text)
    rest = _COLOUR.sub("", text).replace("\r\n", "\n")
    if _ESCAPED_TRACEBACK.search(rest):  # it is a string in a JSON log
        rest = re.sub(r'\\[\\rnt"]', lambda escape: _JSON_ESCAPES[escape[0]], rest)
    causes = [match.start() for match in _ROOT_CAUSE.finditer(rest)]
    placed: list[tuple[tuple[int, int], Frame]] = []
    for name, pattern in _PATTERNS.items():
        matches = [match for match in pattern.finditer(rest) if _is_frame(name, match)]
        for match, frame in zip(matches, _frames(name, matches), strict=True):
            # Python prints the innermost frame last. The JVM prints it first, but the root cause after the others.
            is_reversed = name == "cpython" or (name == "other" and frame.path.endswith(".py") and not match["column"])
            cause = sum(start < match.start() for start in causes)
            placed.append(((-cause, -match.start() if is_reversed else match.start()), frame))
            rest = rest[: match.start()] + re.sub(r"[^\n]", " ", match[0]) + rest[match.end() :]
    if not placed:
        return Traceback([], text)
    lines = (line.strip(" \t:") for line in _BOILERPLATE.sub("", rest).split("\n"))
    frames = [frame for _, frame in sorted(placed, key=lambda each: each[0])]
    return Traceback(frames, "\n".join(line for line in lines if re.search(r"\w", line)))


def _is_frame(name: str, match: re.Match[str]) -> bool:
    """`host.example:80` is no frame. Nor is the bare `server.go:212` in a log line's prefix, which many files fit."""
    path = match["path"]
    if name != "other":
        return not path.startswith(("<", "(", "[", "-", "node:"))  # code that is in no file
    is_source = "." in path and (is_in_a_programming_language(path) or language_of(path) or path.endswith(_TEMPLATES))
    starts_line = not match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
    return bool(is_source and (starts_line or match["column"] or re.search(r"[/\\]", path)))


def _frames(name: str, matches: list[re.Match[str]]) -> Iterator[Frame]:
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        parts = match.groupdict("")
        frame = Frame(parts["path"], int(parts["line"]), _bare_name(parts["function"]), parts.get("statement", ""))
        if name == "jvm":
            frame = replace(frame, path=parts["package"].replace(".", "/") + frame.path, is_in_package_folder=True)
        elif name == "zend":  # PHP names the function that a line calls, so the next frame names the line's own
            is_next = following is not None and following.start() - match.end() < 20
            frame = replace(frame, function=_bare_name(following["function"]) if following and is_next else "")
        yield frame


def _bare_name(function: str) -> str:
    """`add` for `shop.(*Cart).add.func1`, `lambda$add$0`, `Cart.<add>d__3.MoveNext` and `block in Cart#add`."""
    function = _MADE_UP.sub("", function.strip())
    if outer := re.search(r"^lambda\$(\w+)\$|\$anonfun\$(\w+)|<(\w+)>[bdg]__", function):
        name = outer[outer.lastindex or 0]
    else:
        last = re.split(r"[.#/\\]|::|->", function)[-1]
        name = re.sub(r"^(?:get|set)_(?=[A-Z])|(?<=\w)[$-].*", "", last)
    is_name = re.fullmatch(r"[\w$]+[?!=]?", name) and not _NAMELESS.fullmatch(name)
    return name if is_name else ""
