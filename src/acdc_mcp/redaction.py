"""The last guard between credentials and any log, reply or file."""

import re

_secrets: set[str] = set()
_USER_INFO = re.compile(
    r"(?<=://)(?!/|git@|(?:[A-Za-z0-9-]{1,15}:)?TOKEN@[^@\s]*+(?!@))[^\s'\"/@]*+(?:@[^\s'\"/@]*+(?=@))*+@"
)
"""It spares `https://user:TOKEN@host`, with that very word, which is how advice shows where a token goes."""
_SHORTEST = 6
"""A shorter secret would blank ordinary words, and show what it is by the gaps."""


def keep_secret(secret: str) -> None:
    if len(secret) >= _SHORTEST:
        _secrets.add(secret)


def redact(text: str) -> str:
    """Drops the user and password of every URL, and blanks each known secret wherever else it stands."""
    text = _USER_INFO.sub("", text)
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
