"""From a URL as typed to a repository's name, its folder, and a URL without credentials."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from acdc_mcp.names import Name
from acdc_mcp.printable import printable
from acdc_mcp.redaction import keep_secret

_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22, "git": 9418}
_HOST = r"[^\W_][\w.-]*|\[[0-9a-fA-F:.]+\]"
_SCP_STYLE = re.compile(rf"(?:(?P<user>\w[\w.+-]*)@)?(?P<host>{_HOST}):(?P<path>[^-/\\].*|/[^/].*)")
_REF = re.compile(r"(?![-/.])(?!.*(?:\.\.|//|@\{))[^\s~^:?*\[\\]+(?<![/.])")
_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9.@-]*(?:/[a-z0-9.@-]+)+(?<!\.)")
_LONGEST_FOLDER = 120
_LONGEST_URL = 4096
_FORMS = "Write it as https://host/owner/repo, git@host:owner/repo, or the path of a local repository."


@dataclass(frozen=True)
class Remote:
    base: str
    """The name without the ref."""
    url: str = ""
    """What git is given. It holds no secret."""
    ref: str = ""
    """The branch or tag to follow, if not the remote's default."""
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    problem: str = ""
    """Why the URL is unusable, if it is."""
    is_discovered: bool = False
    """Whether a `*` entry found it."""
    size: int = field(default=0, compare=False)
    """In bytes, as its forge gives it, or 0 if unknown."""
    pushed_at: float = field(default=0.0, compare=False)
    """Seconds since the epoch, or 0 if unknown. Forges miss some pushes, so this can order work but never skip it."""

    @property
    def name(self) -> Name:
        return Name(self.base, self.ref)

    @property
    def folder(self) -> str:
        """The name with `_` for `/`. A name that this could confuse with another gets its hash, after a `+`.

        That covers capitals too, which many file systems ignore.
        """
        name = str(self.name)
        if _PLAIN_NAME.fullmatch(name) and len(name) <= _LONGEST_FOLDER:
            return name.replace("/", "_")
        readable = re.sub(r"[^A-Za-z0-9.@-]", "_", name)[-_LONGEST_FOLDER:].lstrip(".-")
        return f"{readable}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def parse_remote(text: str) -> Remote:
    """Never raises: a bad URL fails only its own repository."""
    try:
        return _parse(text)
    except _BadUrlError as error:
        reason = str(error)
    except (ValueError, RuntimeError, OSError):  # their messages may quote a password
        reason = "its host, port or path is malformed"
    return Remote(_masked(text), problem=f"not a usable URL: {reason}. {_FORMS}")


class _BadUrlError(Exception):
    pass


def _parse(text: str) -> Remote:
    if len(text) > _LONGEST_URL:
        raise _BadUrlError(f"it is longer than {_LONGEST_URL} characters")
    if printable(text) != text or "\t" in text:
        raise _BadUrlError("it holds a control character")
    location, ref = _split_ref(text)
    if ref and not _REF.fullmatch(ref):
        raise _BadUrlError("what follows # is not the name of a branch or tag")
    if prefix := re.match(r"(?i)(?:git\+)?file:(?://(?:localhost(?=/))?|(?=/))", location):
        return _local(url2pathname(location[prefix.end() :]), ref)
    if "://" in location:
        return _with_scheme(location, ref)
    if match := _SCP_STYLE.fullmatch(location):
        # More likely than such a host or path is a mistyped URL, and its name would then show the password.
        if match["host"].lower() in _DEFAULT_PORTS or re.match(
            r":|.*@", match["path"] + ("" if match["user"] else ref)
        ):
            raise _BadUrlError("it has a stray : or @")
        return Remote(_name(f"{match['host'].lower()}/{match['path'].lstrip('/')}"), location, ref)
    return _local(location, ref)


def _split_ref(text: str) -> tuple[str, str]:
    """A local folder may have `#` in its name."""
    for location, _, ref in ((text, "", ""), text.rpartition("#")):
        if os.path.isdir(os.path.expanduser(location)):
            return location, ref
    location, _, ref = text.partition("#")
    return location, ref


def _with_scheme(location: str, ref: str) -> Remote:
    parts = urlsplit(location)
    scheme = parts.scheme.removeprefix("git+")
    if scheme not in _DEFAULT_PORTS:
        raise _BadUrlError("its scheme is not https, http, ssh, git or file")
    if re.search(r"[^/]@", parts.path) or "?" in location:
        raise _BadUrlError("it holds ? or a stray @; in a password, write / ? # and , as %2F %3F %23 and %2C")
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname or ""
    if not re.fullmatch(_HOST, host) or not parts.path.strip("/"):
        raise _BadUrlError("it needs a host and a path")
    authority = host if parts.port is None else f"{host}:{parts.port}"
    name = _name((host if parts.port == _DEFAULT_PORTS[scheme] else authority) + parts.path)
    username, password = unquote(parts.username or "").strip(), unquote(parts.password or "").strip()
    if printable(username + password) != username + password or username.startswith("-"):
        raise _BadUrlError("its user name or password is malformed")
    keep_secret(password)
    if scheme == "ssh" and username:
        return Remote(name, f"ssh://{parts.username}@{authority}{parts.path}", ref)
    if len(username) >= 20:  # a token may stand in either place, but a short name is a person's
        keep_secret(username)
    return Remote(name, f"{scheme}://{authority}{parts.path}", ref, username, password)


def _local(location: str, ref: str) -> Remote:
    path = Path(os.path.abspath(Path(location).expanduser()))
    # What is not plainly a path, and is not there, is more likely a URL that lost its scheme.
    if not (re.match(r"[/~]|\.\.?(?:$|[/\\])|[A-Za-z]:[/\\]", location) or (location and path.is_dir())):
        raise _BadUrlError("it has no scheme, and no such folder exists")
    # git ignores --depth unless a local path comes as a URL.
    return Remote(_name(printable(path.as_posix())), path.as_uri(), ref)


def _name(place: str) -> str:
    name = re.sub(r"/+", "/", place).strip("/").removesuffix(".git").rstrip("/")
    if not name:
        raise _BadUrlError("it names no repository")
    return name


def _masked(text: str) -> str:
    """A URL that did not parse, without anything that could be a credential or, cut by a comma, half of one."""
    start = re.match(r"(?i)[a-z+]+://|(?:https?|ssh|git)(?::/?|//)", text)
    scheme, rest = (start[0], text[start.end() :]) if start else ("", text)
    if "@" in rest:
        rest = rest.rpartition("@")[2]
    elif (scheme or ":" in rest) and not re.match(r"[^/:]*(?::[0-9]+)?/", rest):
        rest = "…"
    elif "/" not in rest and len(rest) > 8:  # a token on a line of its own
        rest = rest[:4] + "…"
    return printable(scheme + rest.partition("?")[0])[:200] or "…"
