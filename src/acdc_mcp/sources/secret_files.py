"""Tells keys and env files from code. Only untracked files are judged, since a tracked one is the user's code."""

import re

_NAME = re.compile(
    r"""
      \.env(?:[-._~].*)? | .+\.env(?:\.(?:local|dev\w*|prod\w*|staging|test))? | \.envrc(?:\..*)? | \.flaskenv
    | \.dev\.vars(?:\..*)?
    | id_(?:rsa|dsa|ecdsa|ed25519)[-\w]* | .+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore)
    | [._]netrc | \.(?:git-credentials|htpasswd|npmrc|pgpass|pypirc)
    """,
    re.VERBOSE,
)
_BACKUP = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|txt))$")
_TEMPLATE = re.compile(r"(?:^|[-._])(?:example|sample|template|dist)(?:\.env)?$")
_PRIVATE_KEY = re.compile(
    # A PEM or OpenPGP block may have headers, and may stand inside a JSON string. Code that only names one has no body.
    rb"PRIVATE KEY(?: BLOCK)?-----(?:[\s\"',+]|\\[nr]|[-\w]+: .*\n){1,60}[A-Za-z0-9+/]{40}"
    rb"|PuTTY-User-Key-File-[0-9]: ssh-|AGE-SECRET-KEY-1[0-9A-Z]{58}"
)


def has_secret_name(path: str) -> bool:
    name = _BACKUP.sub("", path.rpartition("/")[2].lower())
    return _NAME.fullmatch(name) is not None and not _TEMPLATE.search(name)


def holds_private_key(text: bytes) -> bool:
    is_likely = b"PRIVATE KEY" in text or text.startswith(b"PuTTY") or b"AGE-SECRET" in text
    return is_likely and _PRIVATE_KEY.search(text) is not None
