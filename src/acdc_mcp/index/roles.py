"""What a file is for, as far as the conventions of its path and its text tell.

Some folder names mean one thing wherever they stand, such as `testdata`. Others are ordinary words that real source
uses too: `go/doc`, `kubelet/pods`, `com/example`. Those count only where their convention puts them.
"""

import re
from enum import IntFlag


class Role(IntFlag):
    """A file with no role is ordinary source code. The bits are format: the first release fails on a higher one."""

    TEST = 1
    EXAMPLE = 2
    DOC = 4
    VENDORED = 8
    """A copy of code whose source is elsewhere: another project's, or what a build wrote to `dist/`."""
    GENERATED = 16
    DATA = 32
    HISTORY = 64
    LEGACY = 128
    HEADER = 256


def _folder(names: str) -> str:
    return f"/(?:{names})/"


def _compiled(patterns: dict[Role, str]) -> list[tuple[int, re.Pattern[str]]]:
    return [(int(role), re.compile(pattern, re.IGNORECASE)) for role, pattern in patterns.items()]


_ANYWHERE = _compiled(
    {
        Role.TEST: _folder(r"(?:[^/]*[-_.])?(?:tests?|testsuites?|testdata|test-data)(?:[-_]\w+)?|__\w+__")
        + "|"
        + _folder(r"e2e|mocks|selftests|\w+(?-i:Tests?)")
        + r"|/(?:test[-_][^/]*|conftest\.py|tests\.\w+)$|[-_.](?:tests?|unittest)\.\w+$|(?-i:[a-z0-9]Tests?)\.\w+$"
        + r"|\.spec\.\w+$|[-_]spec\.(?:rb|cr|lua|[jt]sx?|coffee)$",
        Role.EXAMPLE: _folder(r"_?examples|bench(?:es|marks)"),
        Role.DOC: r"^/(?:website|man)/|\.(?:md|mdx|markdown|rst|adoc|rdoc|txt|org|pod|tex)$(?<!/cmakelists\.txt)"
        r"|/readme$",
        Role.VENDORED: _folder(r"_vendor|_?vendored|third[-_]?party|3rdparty|node_modules")
        + r"|^/(?:deps|externals?)/|/vendor/[^/]+/[^/]+/|/dist/.*\.(?:[cm]?[jt]s|css|html)$",
        Role.GENERATED: _folder(r"generated")
        + r"|\.(?:min\.\w+|map|lock|snap|pb\.\w+|designer\.cs|g\.\w+)$|_pb2\w*\.pyi?$|-lock\.\w+$|/go\.sum$",
        Role.DATA: r"\.(?:json\w?|ya?ml|toml|xml|csv|tsv|ini|cfg|svg|po|pot|properties|plist|resx|\w\wproj|sln|ipynb)$"
        r"|/\.[^/]+$|/\.github/",
        Role.HISTORY: r"/(?:change(?:s|log)|history|news|release[-_]?notes|authors|licen[cs]e|copying|notice)"
        r"(?:[-_][^/.]*)?(?:\.(?:md|rst|txt|adoc|rdoc))?$",
        Role.LEGACY: _folder(r"_?(?:legacy|deprecated|obsolete)"),
        Role.HEADER: r"\.(?:h|d\.[cm]?ts|pyi)$",
    }
)
_ABOVE_SOURCE = _compiled(
    {
        Role.TEST: _folder(r"fixtures?|fuzz(?:ers?|ing|[-_]\w+)?") + r"|/specs?/.*\.(?:rb|cr|lua)$",
        Role.EXAMPLE: _folder(r"_?(?:[^/]*[-_])?(?:examples?|demos?|tutorials?)|samples?|playground|bench(?:mark)?"),
        Role.DOC: _folder(r"docs?|documentation|docs?_src"),
        Role.VENDORED: _folder(r"vendor|(?-i:Pods)"),
        Role.LEGACY: _folder(r"_?old"),
    }
)
"""These count only above the first source folder. Below it, a folder is named for a part of the program."""
_SOURCE_FOLDER = re.compile(r"(?<=/)(?:src|lib|pkg|internal|cmd|app|include|Sources)/")
_MAYBE_TESTS = re.compile(_folder(r"testing|specs?|integration|qa"))
"""A file in one of these is a test only if it declares one."""
_A_TEST = re.compile(rb"\n[ \t]*(?:def test|@Test\b|\[(?:Test|Fact)\b|(?:describe|it|test)[ (]['\"]|TEST\w*\()")
_GENERATED_NOTICE = re.compile(
    rb"@generated|(?:do not|don't|should(?: not|n't)) edit|auto-?generated|automatically generated|generated(?::| by )"
)
_MINIFIED_LINE = 1000


def roles_of(path: str, text: bytes) -> int:
    rooted = "/" + path
    above_source = _SOURCE_FOLDER.split(rooted, maxsplit=1)[0]
    roles = sum(role for role, pattern in _ANYWHERE if pattern.search(rooted))
    roles |= sum(role for role, pattern in _ABOVE_SOURCE if pattern.search(above_source))
    if _MAYBE_TESTS.search(rooted) and _A_TEST.search(text):
        roles |= Role.TEST
    is_minified = len(text) > 5 * _MINIFIED_LINE and text.count(b"\n", 0, 5 * _MINIFIED_LINE) < 5
    if is_minified or _GENERATED_NOTICE.search(text[:600].lower()):
        roles |= Role.GENERATED
    return int(roles)
