"""Tells keys and env files from code. Only untracked files are judged, since a tracked one is the user's code."""

import re
from collections.abc import Iterable

import webencodings

RULES = 2
"""Raise it when more is withheld. It is part of each untracked file's stamp, so every cache then judges those again."""

_NAME = re.compile(
    r"""
      \.(?:env|envrc|flaskenv|dev\.vars|git-credentials|htpasswd|netrc|npmrc|pgpass|pypirc)(?:[^a-z].*)?
    | _netrc | .+\.env(?:\.(?:local|dev\w*|prod\w*|staging|test))?
    | id_(?:rsa|dsa|ecdsa|ed25519)[^.]* | .+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore)
    """,
    re.VERBOSE,
)
_COPY_START = re.compile(r"^(?:copy (?:\(\d+\) )?of |\.?#|\.(?=.*\.(?:sw[a-p]|un~|kate-swp)$))")
_COPY_END = re.compile(
    r"""(?:
      [~#] | [ ]?\([^()]*\) | [ ][^.]* | [-._][0-9][-0-9t_:]* | \.~[0-9]+~
    | [-._](?:bak|bkp?|backup|copy|old|new|orig|save|te?mp|txt|sw[a-p]|un~|kate-swp)[-_0-9]*
    )$""",
    re.VERBOSE,
)
"""What file managers, editors and people add to the name of a copy, as in `id_rsa (1)` or `server.key.bak2`."""
_TEMPLATE = re.compile(r"(?:^|[-._])(?:example|sample|template|dist)(?:\.env)?$")

_KEY_MARKS = (b"PRIVATE KEY", b"PuTTY-User", b"AGE-SECRET")
_OTHER_KEY = re.compile(rb"PuTTY-User-Key-File-[0-9]: (?:ssh|ecdsa|sk)-|AGE-SECRET-KEY-1[0-9A-Z]{58}")
_KEY_BOUNDARY = re.compile(rb"PRIVATE KEY(?: BLOCK)? ?----")
_BODY_REACH = 1000
"""How far after its first line a key's body may start. Headers, indentation and comment marks come between."""
_BODY_AT_ONCE = re.compile(rb"(?:\\[nr]|[^A-Za-z0-9]|[A-Za-z][-\w]{0,30}+: [^\n]*+\n)*+[A-Za-z0-9][A-Za-z0-9+/]{39}")
_BODY_LINE = re.compile(rb"(?<![A-Za-z0-9])(?=[a-z0-9+/]*+[A-Z])[A-Za-z0-9][A-Za-z0-9+/]{59}")
"""A whole line of base64 counts whatever stands before it, such as `REM` or `key.append("`. A hex digest does not."""


def has_secret_name(path: str) -> bool:
    """Whether the file, or the one that it is named as a copy of, is a key, an env file or a file of logins."""
    name = path.rpartition("/")[2].lower()
    names = [name, _COPY_START.sub("", name)]
    while (shorter := _COPY_END.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    return any(map(_NAME.fullmatch, names)) and not _TEMPLATE.search(names[-1])


def holds_private_key(text: bytes) -> bool:
    """A key may be indented, commented out, or inside a string. Code that only names a key's first line has no body."""
    if not any(mark in text for mark in _KEY_MARKS):
        return False
    for boundary in _KEY_BOUNDARY.finditer(text):
        after = text[boundary.end() : boundary.end() + _BODY_REACH]
        if _BODY_AT_ONCE.match(after) or _BODY_LINE.search(after):
            return True
    return _OTHER_KEY.search(text) is not None


def streams_private_key(data: Iterable[bytes]) -> bool:
    """The same check for a file of any size, which is decoded as it would be for a reply."""
    chunks, _ = webencodings.iter_decode(data, "utf-8")
    text = b""
    for chunk in chunks:
        text = text[-2 * _BODY_REACH :] + chunk.encode(errors="replace")
        if holds_private_key(text):
            return True
    return False
