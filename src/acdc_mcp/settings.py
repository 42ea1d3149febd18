"""Every setting: its flag, its default, and how the text that people type becomes a value."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import durationpy

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import printable, quoted
from acdc_mcp.project import current_project, is_too_wide
from acdc_mcp.records import Record
from acdc_mcp.redaction import keep_secret, redact

VARIABLE_PREFIX = "ACDC_MCP_"
NO_REPOSITORIES = (
    "No repositories are configured, and this was not started in a project's git checkout. "
    "Set ACDC_MCP_WORKSPACE (--workspace) to a project's folder, or "
    "ACDC_MCP_GIT_REPOS_URLS (--git-repos-urls) to comma-separated git URLs such as https://github.com/pallets/flask. "
    "For an agent, do so in the host's MCP settings and restart it."
)
CURRENT_PROJECT = "@project"
"""As a workspace, the one that is taken with no settings, if there is one."""
_KB, _MB = 1 << 10, 1 << 20


class Settings(Record):
    urls: tuple[str, ...] = field(repr=False)  # they may hold credentials
    cache_dir: Path
    index_dir: Path
    auto_update: bool
    update_interval: float
    max_file_size: int
    timeout: float
    max_reply_size: int
    log_level: str
    workspace: tuple[Path, ...] = ()
    workspace_dependencies: bool = True
    standard_libraries: bool = True
    package_downloads: bool = True
    package_registry: str = field(default="", repr=False)
    include: frozenset[str] = frozenset()
    zoekt_urls: tuple[str, ...] = field(default=(), repr=False)
    http: tuple[str, int] | None = None
    http_tokens: Path | None = None
    http_workers: int = 1
    http_hosts: tuple[str, ...] = ()
    is_workspace_implied: bool = False

    @property
    def names_a_source(self) -> bool:
        return bool(self.workspace or self.urls or self.zoekt_urls)

    def or_current_project(self) -> "Settings":
        """A server for a team never takes the folder that it happens to be started in."""
        project = None if self.names_a_source or self.http else current_project()
        return replace(self, workspace=(project,), is_workspace_implied=True) if project else self


def parse_urls(text: str) -> tuple[str, ...]:
    """Splits a list as it is typed or pasted: with quotes, brackets, or line ends in place of commas."""
    text = re.sub(r"(?<=\S)\s++@", "@", text)  # a token read from a file brings its newline along
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    items = re.split(r"[,\r\n]|(?:; ?|[ \t])(?=!|[a-zA-Z+]{3,13}://|git@)", text)
    return tuple(url for item in items if (url := item.strip().strip("\"'").strip()))


def parse_folder(text: str) -> Path:
    try:
        path = Path(text).expanduser().absolute()
    except RuntimeError:
        raise ValueError("names an unknown home folder") from None
    if re.search(r"\$\{|^\$|^%\w+%", text):
        raise ValueError("holds a variable that nothing expanded")
    if path.is_file():
        raise ValueError("is a file, not a folder")
    return path


def parse_workspaces(text: str) -> tuple[Path, ...]:
    """A folder's own name may hold a comma."""
    items = [text] if os.path.isdir(os.path.expanduser(text)) else parse_urls(text)
    folders = (current_project() if item == CURRENT_PROJECT else _parse_workspace(item) for item in items)
    return tuple(dict.fromkeys(filter(None, folders)))


def _parse_workspace(text: str) -> Path:
    cure = "Give the full path of one project's folder"
    try:
        folder = text
        if text.startswith("file://"):
            from urllib.request import url2pathname

            folder = url2pathname(text.removeprefix("file://"))
        path = parse_folder(folder).resolve()
    except ValueError as error:
        raise ValueError(f"{error}. {cure}") from None
    if is_too_wide(path):
        raise ValueError(f"means {printable(str(path))}, which holds far more than a project. {cure}")
    if not path.is_dir():
        raise ValueError(f"names no folder: {printable(str(path))} does not exist. {cure}")
    return path


def parse_include(text: str) -> frozenset[str]:
    words = frozenset(re.findall(r"[^\s,;\"'\[\]]+", text.lower()))
    if not words <= {"forks", "archived"}:
        raise ValueError("is not forks, archived or both")
    return words


def parse_servers(text: str) -> tuple[str, ...]:
    """A bare `host:6070` is taken as http, and a pasted page of a server as the server."""
    urls = [each if "://" in each else f"http://{each}" for each in parse_urls(text)]
    for parts in map(urlsplit, urls):
        keep_secret(unquote(parts.password or ""))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("is not a list of http or https addresses")
    return tuple(dict.fromkeys(re.sub(r"(?:/api)?(?:/search|/list)?/*(?:[?#].*)?$", "", each) for each in urls))


def parse_address(text: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:http://)?(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):([0-9]{1,5})(?:/|/mcp)?", text)
    if text and not (match and int(match[3]) < 1 << 16):
        raise ValueError("is not HOST:PORT")
    return (match[1] or match[2], int(match[3])) if match else None


def parse_file(text: str) -> Path | None:
    return Path(os.path.expanduser(text)).absolute() if text else None


def parse_workers(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,2}", text) and 1 <= int(text) <= 64):
        raise ValueError("is not a number from 1 to 64")
    return int(text)


def parse_hosts(text: str) -> tuple[str, ...]:
    hosts = [re.sub(r"^https?://|/.*", "", each) for each in re.findall(r"[^\s,;\"']+", text.lower())]
    if not all(re.fullmatch(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::[0-9]+)?", each) for each in hosts):
        raise ValueError("is not a list of host names. Each must be given whole")
    return tuple(hosts)


def parse_switch(text: str) -> bool:
    if text.lower() in ("true", "1", "yes", "on"):
        return True
    if text.lower() in ("false", "0", "no", "off"):
        return False
    raise ValueError("is neither true nor false")


def parse_duration(text: str, least: float = 1) -> float:
    """Seconds. A month is no unit here, so `30M` means what `30m` does."""
    compact = "".join(text.lower().split())
    if not re.fullmatch(r"0|(?:[0-9.]{1,12}+(?:ms|s|m|h|d|w)){1,6}", compact):
        raise ValueError("is not a duration with a unit")
    try:
        seconds: float = durationpy.from_str(compact).total_seconds()
    except (ValueError, OverflowError):
        raise ValueError("is not a duration") from None
    if seconds < least:
        raise ValueError(f"is less than {least}s")
    return seconds


def _size_between(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]{1,6})?)\s*(?:([km])i?)?b?", text.lower())
        if not match:
            raise ValueError("is not a size in bytes, KB or MB")
        size = int(float(match[1]) * {None: 1, "k": _KB, "m": _MB}[match[2]])
        if not least <= size <= most:
            raise ValueError(f"is not between {least} bytes and {most // _MB}MB")
        return size

    return parse


def parse_level(text: str) -> str:
    level = {"warn": "warning"}.get(text.lower(), text.lower())
    if level not in ("debug", "info", "warning", "error", "critical"):
        raise ValueError("is not debug, info, warning, error or critical")
    return level


class Option(Record):
    flag: str
    parse: Callable[[str], Any]
    default: str
    example: str
    meaning: str

    @property
    def variable(self) -> str:
        return VARIABLE_PREFIX + self.flag.removeprefix("--").upper().replace("-", "_")

    @property
    def field(self) -> str:
        return self.flag.removeprefix("--").removeprefix("git-repos-").replace("-", "_")


OPTIONS = (
    Option("--workspace", parse_workspaces, "", "~/src/app", "Comma-separated folders, searched as on disk"),
    Option(
        "--workspace-dependencies", parse_switch, "true", "false", "Also search the packages that they have installed"
    ),
    Option("--standard-libraries", parse_switch, "true", "false", "Among those, their toolchains' standard libraries"),
    Option("--package-downloads", parse_switch, "true", "false", "Download a package's version when a call names it"),
    Option("--package-registry", str, "", "pypi.example.com", "The one to ask, where a package has several"),
    Option(
        "--git-repos-urls", parse_urls, "", "https://github.com/pallets/flask,~/src/app", "Comma-separated git URLs"
    ),
    Option("--git-repos-include", parse_include, "", "forks,archived", "What a * entry would otherwise leave out"),
    Option("--git-repos-cache-dir", parse_folder, "~/.acdc-mcp/git-repositories", "~/cache/clones", "Shallow clones"),
    Option("--git-repos-index-dir", parse_folder, "~/.acdc-mcp/indexes", "~/cache/indexes", "Indexes"),
    Option("--git-repos-auto-update", parse_switch, "true", "false", "Pull periodically"),
    Option("--git-repos-update-interval", parse_duration, "30m", "1h30m", "Time between pulls, at least 1s"),
    Option("--git-repos-max-file-size", _size_between(1, 100 * _MB), "512KB", "2MB", "Larger files are not indexed"),
    Option("--git-repos-timeout", parse_duration, "60s", "2m", "How long a transfer may make no progress"),
    Option("--zoekt-urls", parse_servers, "", "http://zoekt-1:6070", "Comma-separated Zoekt servers to search too"),
    Option("--http", parse_address, "", "127.0.0.1:8700", "Serve streamable HTTP at /mcp in place of stdio"),
    Option("--http-tokens", parse_file, "", "/etc/acdc-mcp/tokens", "The file of token hashes that --http needs"),
    Option("--http-workers", parse_workers, "1", "4", "Processes that answer calls over HTTP"),
    Option("--http-hosts", parse_hosts, "", "code.example.com", "Names that the Host header may have"),
    Option("--max-reply-size", _size_between(500, 100 * _MB), "10000", "20000", "Bytes in one tool reply"),
    Option("--log-level", parse_level, "info", "debug", "Least level of the logs on stderr"),
)


def load_settings(flags: Mapping[str, str | None], environment: Mapping[str, str]) -> Settings:
    """A flag, keyed by field, beats its variable, which beats the default. Empty text counts as unset."""
    values = {}
    for option in OPTIONS:
        sources = (
            (option.flag, flags.get(option.field)),
            (option.variable, environment.get(option.variable)),
        )
        given = ((source, text) for source, raw in sources if (text := _unquote(raw or "")))
        source, text = next(given, (option.flag, option.default))
        try:
            values[option.field] = option.parse(text)
        except (ValueError, OSError) as error:
            reason = f"is unusable: {error.strerror}" if isinstance(error, OSError) else error
            raise UsageError(
                f"{source}: {quoted(redact(text), 200)} {reason}. Example: {source}={option.example}"
            ) from None
    settings = Settings(**values)
    if settings.cache_dir.resolve() == settings.index_dir.resolve():
        raise UsageError(
            f"--git-repos-index-dir: {quoted(str(settings.index_dir), 200)} is also the folder of the clones. "
            "Example: --git-repos-index-dir=~/cache/indexes"
        )
    return settings


def _unquote(text: str) -> str:
    """No shell stands between a host's settings and this process, so quotes typed there arrive here."""
    text = text.replace("\ufeff", "").strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
