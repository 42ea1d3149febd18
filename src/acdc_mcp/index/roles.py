"""What a file is for, as far as the conventions of its path and its first lines tell."""

import re
from enum import IntFlag


class Role(IntFlag):
    """A file with no role is ordinary source code."""

    TEST = 1
    EXAMPLE = 2
    DOC = 4
    VENDORED = 8
    GENERATED = 16
    DATA = 32
    HISTORY = 64
    LEGACY = 128
    HEADER = 256


def _folder(names: str) -> str:
    return f"/(?:{names})/"


_BY_PATH = {
    Role.TEST: _folder(r"(?:[^/]*[-_.])?(?:tests?|testsuites?|testdata|test-data)(?:[-_]\w+)?|__\w+__")
    + "|"
    + _folder(r"specs?|e2e|fixtures?|mocks?|selftests|fuzz\w*|\w+(?-i:Tests?)")
    + r"|^/testing/|/(?:test[-_][^/]*|conftest\.py|tests\.\w+)$"
    + r"|[-_.](?:tests?|spec|unittest)\.\w+$|(?-i:[a-z0-9]Tests?)\.\w+$",
    Role.EXAMPLE: _folder(r"_?(?:[^/]*[-_])?(?:examples?|demos?|tutorials?)|samples?|playground|bench(?:es|marks?)?"),
    Role.DOC: _folder(r"docs?|documentation|docs?_src|website|man")
    + r"|\.(?:md|mdx|markdown|rst|adoc|rdoc|txt|org|pod|tex)$(?<!/cmakelists\.txt)|/readme$",
    Role.VENDORED: _folder(r"_?vendor(?:ed)?|third[-_]?party|3rdparty|node_modules|deps|externals?|pods"),
    Role.GENERATED: _folder(r"dist|generated")
    + r"|\.(?:min\.\w+|map|lock|snap|pb\.\w+|designer\.cs|g\.\w+)$|_pb2\w*\.pyi?$|-lock\.\w+$|/go\.sum$",
    Role.DATA: r"\.(?:json\w?|ya?ml|toml|xml|csv|tsv|ini|cfg|svg|po|pot|properties|plist|resx|\w\wproj|sln|ipynb)$"
    r"|/\.[^/]+$|/\.github/",
    Role.HISTORY: r"/(?:change(?:s|log)|history|news|release[-_]?notes|authors|licen[cs]e|copying|notice)"
    r"(?:[-_][^/.]*)?(?:\.(?:md|rst|txt|adoc|rdoc))?$",
    Role.LEGACY: _folder(r"_?(?:legacy|deprecated|compat|obsolete|old)"),
    Role.HEADER: r"\.(?:h|d\.ts|pyi)$",
}
_PATTERNS = [(int(role), re.compile(pattern, re.IGNORECASE)) for role, pattern in _BY_PATH.items()]
_GENERATED_NOTICE = re.compile(rb"@generated|do not edit|auto-?generated|automatically generated")
_MINIFIED_LINE = 1000


def roles_of(path: str, text: bytes) -> int:
    rooted = "/" + path
    roles = sum(role for role, pattern in _PATTERNS if pattern.search(rooted))
    is_minified = len(text) > 5 * _MINIFIED_LINE and text.count(b"\n", 0, 5 * _MINIFIED_LINE) < 5
    if is_minified or _GENERATED_NOTICE.search(text[:400].lower()):
        roles |= Role.GENERATED
    return int(roles)
