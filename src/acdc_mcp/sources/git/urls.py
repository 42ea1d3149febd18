"""From a URL as typed to a repository's name, its folder, and a URL without credentials."""

import hashlib
import os
import re
from dataclasses import field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from acdc_mcp.names import Name
from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.redaction import keep_secret
from acdc_mcp.sources.git.web_pages import read_page_path, ref_in_query

FORGE_PREFIX = re.compile(r"(?i)(github|gitlab|gitea|forgejo)\+(?=(?:https?|ssh)://)")
SHORTEST_TOKEN = 20
"""A token may stand in the place of a user's name, but a shorter one is taken for a person's."""
_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22, "git": 9418}
_HOST = r"[^\W_][\w.-]*|\[[0-9a-fA-F:.]+\]"
_SCP_STYLE = re.compile(rf"(?:(?P<user>\w[\w.+-]*)@)?(?P<host>{_HOST}):(?P<path>[^-/\\].*|/[^/].*)")
_REF = re.compile(r"(?![-/.])(?!.*(?:\.\.|//|@\{))[^\s~^:?*\[\\]+(?<![/.])")
_PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9.@-]*(?:/[a-z0-9.@-]+)+(?<!\.)")
_LONGEST_FOLDER = 120
_LONGEST_URL = 4096
_STRAY = "it holds ? or a stray @; in a password, write / ? # and , as %2F %3F %23 and %2C"
_FORMS = "Write it as https://host/owner/repo, git@host:owner/repo, or the path of a local repository."


class Remote(Record):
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
    typed_base: str = field(default="", compare=False)
    """The base with the URL's %-escapes, if it has any. A cache's folders are named after this spelling."""

    @property
    def name(self) -> Name:
        return Name(self.base, self.ref)

    @property
    def local_path(self) -> Path | None:
        return _path_of(self.url.removeprefix("file://")) if self.url.startswith("file://") else None

    @property
    def folder(self) -> str:
        """The name with `_` for `/`. A name that this could confuse with another gets its hash, after a `+`.

        That covers capitals too, which many file systems ignore.
        """
        name = str(Name(self.typed_base or self.base, self.ref))
        if _PLAIN_NAME.fullmatch(name) and len(name) <= _LONGEST_FOLDER:
            return name.replace("/", "_")
        readable = re.sub(r"[^A-Za-z0-9.@-]", "_", name)[-_LONGEST_FOLDER:].lstrip(".-")
        return f"{readable}+{hashlib.sha256(name.encode()).hexdigest()[:10]}"

    def renamed(self, ending: str) -> "Remote":
        return replace(self, base=self.base + ending, typed_base=self.typed_base and self.typed_base + ending)


def parse_remote(text: str) -> Remote:
    """Never raises: a bad URL fails only its own repository."""
    return readings(text)[0]


def readings(text: str) -> list[Remote]:
    """What the text may mean, the most literal first. Only a web page's address can mean several things."""
    try:
        return _parse(text)
    except BadUrlError as error:
        reason = str(error)
    except (ValueError, RuntimeError, OSError):  # their messages may quote a password
        reason = "its host, port or path is malformed"
    return [Remote(_masked(text), problem=f"not a usable URL: {reason}. {_FORMS}")]


def local_remote(path: Path, ref: str) -> Remote:
    # git ignores --depth unless a local path comes as a URL.
    return Remote(_name(printable(path.as_posix())), path.as_uri(), ref)


def is_same_source(one: Remote, other: Remote) -> bool:
    """Of two usable remotes with one name: whether they are two spellings of one repository."""
    if one.name != other.name:
        return False
    if one.local_path or other.local_path:
        return _repository_at(one.local_path) == _repository_at(other.local_path)
    starts = {_ssh_start(one.url), _ssh_start(other.url)}
    return len(starts) == 1 or None in starts


class BadUrlError(Exception):
    """Its message completes "not a usable URL: ", and holds no credential."""


def _parse(text: str) -> list[Remote]:
    if len(text) > _LONGEST_URL:
        raise BadUrlError(f"it is longer than {_LONGEST_URL} characters")
    if printable(text) != text or "\t" in text:
        raise BadUrlError("it holds a control character")
    location, ref = _split_ref(text[prefix.end() :] if (prefix := FORGE_PREFIX.match(text)) else text)
    if re.match(r"(?i)(?:git\+)?https?://", location):
        return _web_address(location, ref)
    _check_ref(ref)
    if prefix := re.match(r"(?i)(?:git\+)?file:(?://(?:localhost(?=/))?|(?=/))", location):
        return [_local(str(_path_of(location[prefix.end() :])) if location[prefix.end() :] else "", ref)]
    if _is_on_a_drive(location):
        if os.name != "nt":
            raise BadUrlError("it is a Windows path, and this is not Windows")
        return [_local(location, ref)]
    if "://" in location:
        return [_with_scheme(location, ref)]
    if match := _SCP_STYLE.fullmatch(location):
        # More likely than such a host or path is a mistyped URL, and its name would then show the password.
        if match["host"].lower() in _DEFAULT_PORTS or re.match(
            r":|.*@", match["path"] + ("" if match["user"] else ref)
        ):
            raise BadUrlError("it has a stray : or @")
        return [_unescaped(Remote(_name(f"{match['host'].lower()}/{match['path'].lstrip('/')}"), location, ref))]
    return [_local(location, ref)]


def _check_ref(ref: str) -> None:
    if ref and not _is_ref(ref):
        raise BadUrlError("what follows # is not the name of a branch or tag")


def _is_on_a_drive(location: str) -> bool:
    """Away from Windows, `g:app` and `g:/srv/app` can be on an ssh host that has a one-letter alias."""
    return bool(re.match(r"[A-Za-z]:" if os.name == "nt" else r"[A-Z]:/|[A-Za-z]:\\", location))


def _split_ref(text: str) -> tuple[str, str]:
    """A local folder may have `#` in its name."""
    for location, _, ref in ((text, "", ""), text.rpartition("#")):
        if os.path.isdir(os.path.expanduser(location)):
            return location, ref
    location, _, ref = text.partition("#")
    return location, ref


def _web_address(location: str, fragment: str) -> list[Remote]:
    """A URL to clone from, or one copied from a browser. In the second, what follows `#` is a place on the page."""
    address, mark, query = location.partition("?")
    if mark and "@" in query + fragment:
        raise BadUrlError(_STRAY)
    path = urlsplit(address).path
    site = address.removesuffix(path)
    page = read_page_path(urlsplit(address).hostname or "", path)
    asked = ref_in_query(query)
    found = []
    if not (page and page.is_certain):
        ref = asked if mark else fragment
        _check_ref(ref)
        found.append(_with_scheme(address, ref))
    if page:
        if "@" in fragment or ("@" in path and not page.is_certain):
            raise BadUrlError(_STRAY)
        repository = _with_scheme(site + page.repository, "")
        refs = [asked] if asked else page.refs
        found += [replace(repository, ref=ref) for ref in refs if not ref or _is_ref(ref)]
    if not found:
        raise BadUrlError("its page names no branch or tag")
    return found


def _is_ref(text: str) -> bool:
    return bool(_REF.fullmatch(text)) and printable(text) == text


def _with_scheme(location: str, ref: str) -> Remote:
    parts = urlsplit(location)
    scheme = parts.scheme.removeprefix("git+")
    if scheme not in _DEFAULT_PORTS:
        raise BadUrlError("its scheme is not https, http, ssh, git or file")
    if re.search(r"[^/]@", parts.path) or "?" in location:
        raise BadUrlError(_STRAY)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname or ""
    if not re.fullmatch(_HOST, host) or not parts.path.strip("/"):
        raise BadUrlError("it needs a host and a path")
    authority = host if parts.port is None else f"{host}:{parts.port}"
    name = _name((host if parts.port == _DEFAULT_PORTS[scheme] else authority) + parts.path)
    username, password = unquote(parts.username or "").strip(), unquote(parts.password or "").strip()
    if printable(username + password) != username + password or username.startswith("-"):
        raise BadUrlError("its user name or password is malformed")
    keep_secret(password)
    if scheme == "ssh" and username:
        return _unescaped(Remote(name, f"ssh://{parts.username}@{authority}{parts.path}", ref))
    if len(username) >= SHORTEST_TOKEN:
        keep_secret(username)
    path = parts.path.replace(" ", "%20")  # curl refuses a space
    return _unescaped(Remote(name, f"{scheme}://{authority}{path}", ref, username, password))


def _unescaped(remote: Remote) -> Remote:
    """`Big%20Shop` and `Big Shop` are one name. The escapes of % * / and @ stay, since those mean something in one."""
    escapes = r"(?i)(?:%(?!2[5af]|40)[0-9a-f]{2})+"
    base = printable(re.sub(escapes, lambda match: unquote(match[0], errors="surrogateescape"), remote.base))
    return remote if base == remote.base else replace(remote, base=base, typed_base=remote.base)


def _local(location: str, ref: str) -> Remote:
    path = Path(os.path.abspath(Path(location).expanduser()))
    # What is not plainly a path, and is not there, is more likely a URL that lost its scheme.
    is_plainly_a_path = re.match(r"[/~]|\.\.?(?:$|[/\\])", location) or Path(location).drive
    is_there = location and (path.is_dir() or ("*" in path.name and "/" in location and path.parent.is_dir()))
    if not (is_plainly_a_path or is_there):
        raise BadUrlError("it has no scheme, and no such folder exists")
    return local_remote(path, ref)


def _path_of(url_path: str) -> Path:
    """The path in what follows `file://`. On Windows, a host there is that of a network share."""
    from urllib.request import url2pathname

    is_share = os.name == "nt" and not re.match(r"/|[A-Za-z]:", url_path)
    return Path(url2pathname("//" * is_share + url_path))


def _repository_at(path: Path | None) -> str | None:
    """Where git finds the repository: if none is at the path, it adds `.git`."""
    if path is None:
        return None
    folder = str(path.parent if path.name == ".git" else path)
    is_there = any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", "objects"))
    return os.path.realpath(f"{folder}.git" if not is_there and os.path.exists(f"{folder}.git") else folder)


def _ssh_start(url: str) -> str | None:
    """The folder that an ssh path starts in. None for a forge's account or another protocol, where it is moot."""
    if url.startswith("ssh://"):
        return None if url.startswith("ssh://git@") else "/"
    match = None if "://" in url else _SCP_STYLE.fullmatch(url)
    if not match or not match["user"] or match["user"] == "git":
        return None
    return "/" if match["path"].startswith("/") else f"~{match['user']}"


def _name(place: str) -> str:
    name = re.sub(r"/+", "/", place).strip("/").removesuffix(".git").rstrip("/")
    if not name:
        raise BadUrlError("it names no repository")
    return name


def _masked(text: str) -> str:
    """A URL that did not parse, without anything that could be a credential or, cut by a comma, half of one."""
    start = re.match(r"(?i)[a-z+]+://|(?:https?|ssh|git)(?::/?|//)", text)
    scheme, rest = (start[0], text[start.end() :]) if start else ("", text)
    if "@" in rest:
        rest = rest.rpartition("@")[2]
    elif (scheme or ":" in rest) and not _is_on_a_drive(text) and not re.match(r"[^/:]*(?::[0-9]+)?/", rest):
        rest = "…"
    elif not re.search(r"[/\\]", rest) and len(rest) > 8:  # a token on a line of its own
        rest = rest[:4] + "…"
    return printable(scheme + rest.partition("?")[0])[:200] or "…"
