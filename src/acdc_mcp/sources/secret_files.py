"""Tells keys and env files from code. Only untracked files are judged, since a tracked one is the user's code."""

import re
from collections.abc import Iterable

import webencodings

RULES = 2
"""Raise it when more is withheld. It is part of each untracked file's stamp, so every cache then judges those again."""

# Every command imports this module, and few judge a file, so `re` compiles each pattern when it is first used.
_NAME = r"""(?x)
      \.(?:env|envrc|flaskenv|dev\.vars|git-credentials|htpasswd|netrc|npmrc|pgpass|pypirc)(?:[^a-z].*)?
    | _netrc | .+\.env(?:\.(?:local|dev\w*|prod\w*|staging|test))?
    | id_(?:rsa|dsa|ecdsa|ed25519)[^.]* | .+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore)
    """
_COPY_START = r"^(?:copy (?:\(\d+\) )?of |\.?#|\.(?=.*\.(?:sw[a-p]|un~|kate-swp)$))"
_COPY_END = r"""(?x)(?:
      [~#] | [ ]?\([^()]*\) | [ ][^.]* | [-._][0-9][-0-9t_:]* | \.~[0-9]+~
    | [-._](?:bak|bkp?|backup|copy|old|new|orig|save|te?mp|txt|sw[a-p]|un~|kate-swp)[-_0-9]*
    )$"""
"""What file managers, editors and people add to the name of a copy, as in `id_rsa (1)` or `server.key.bak2`."""
_TEMPLATE = r"(?:^|[-._])(?:example|sample|template|dist)(?:\.env)?$"

_KEY_MARKS = (b"PRIVATE KEY", b"PuTTY-User", b"AGE-SECRET")
_OTHER_KEY = rb"PuTTY-User-Key-File-[0-9]: (?:ssh|ecdsa|sk)-|AGE-SECRET-KEY-1[0-9A-Z]{58}"
_KEY_BOUNDARY = rb"PRIVATE KEY(?: BLOCK)? ?----"
_BODY_REACH = 1000
"""How far after its first line a key's body may start. Headers, indentation and comment marks come between."""
_BODY_AT_ONCE = rb"(?:\\[nr]|[^A-Za-z0-9]|[A-Za-z][-\w]{0,30}+: [^\n]*+\n)*+[A-Za-z0-9][A-Za-z0-9+/]{39}"
_BODY_LINE = rb"(?<![A-Za-z0-9])(?=[a-z0-9+/]*+[A-Z])[A-Za-z0-9][A-Za-z0-9+/]{59}"
"""A whole line of base64 counts whatever stands before it, such as `REM` or `key.append("`. A hex digest does not."""


def has_secret_name(path: str) -> bool:
    """Whether the file, or the one that it is named as a copy of, is a key, an env file or a file of logins."""
    name = path.rpartition("/")[2].lower()
    names = [name, re.sub(_COPY_START, "", name)]
    while (shorter := re.sub(_COPY_END, "", names[-1])) != names[-1]:
        names.append(shorter)
    return any(re.fullmatch(_NAME, each) for each in names) and not re.search(_TEMPLATE, names[-1])


def holds_private_key(text: bytes) -> bool:
    """A key may be indented, commented out, or inside a string. Code that only names a key's first line has no body."""
    if not any(mark in text for mark in _KEY_MARKS):
        return False
    for boundary in re.finditer(_KEY_BOUNDARY, text):
        after = text[boundary.end() : boundary.end() + _BODY_REACH]
        if re.match(_BODY_AT_ONCE, after) or re.search(_BODY_LINE, after):
            return True
    return re.search(_OTHER_KEY, text) is not None


def streams_private_key(data: Iterable[bytes]) -> bool:
    """The same check for a file of any size, which is decoded as it would be for a reply."""
    chunks, _ = webencodings.iter_decode(data, "utf-8")
    text = b""
    for chunk in chunks:
        text = text[-2 * _BODY_REACH :] + chunk.encode(errors="replace")
        if holds_private_key(text):
            return True
    return False
