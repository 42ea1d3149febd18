"""Why a sync failed, and the likely cure."""

import errno
import re

from acdc_mcp.printable import printable
from acdc_mcp.redaction import redact

_CREDENTIALS = (
    "Check the token: put it in the URL (https://user:TOKEN@host/path), or set up a git credential helper "
    "that works without a prompt."
)
_DISK_FULL = "Free some disk space; `acdc-mcp prune` removes unused repositories."
_CURES = (
    (r"No space left|quota exceeded|out of diskspace", _DISK_FULL),
    (
        r"Host key verification|HOST IDENTIFICATION",
        "Connect once with ssh in a terminal, to check and accept the host key.",
    ),
    (
        r"Permission denied \(|Permission denied, please|authentication failures",
        "Load a key with ssh-add, and pass SSH_AUTH_SOCK to this server in the host's MCP settings.",
    ),
    (r"Authentication failed|could not read (?:Username|Password)|error: 40[13]", _CREDENTIALS),
    (r"dubious ownership", "Trust the folder: git config --global --add safe.directory PATH."),
    (r"certificate", "Point git's http.sslCAInfo at the certificate authority of this server or proxy."),
    (r"dumb http", "This server offers no shallow clones. Clone it yourself, and list the local path."),
    (
        r"not found|does not appear to be a git|does not exist|error: 404|not exported",
        "Check the URL. A private repository also needs credentials.",
    ),
    (
        r"resolve (?:host|proxy)|onnect|unreachable|timed out|no progress|hung up|early EOF|error: 5\d\d",
        "Check the network, and pass HTTPS_PROXY in the host's MCP settings if you need a proxy.",
    ),
)
_CHATTER = re.compile(
    r"\d+% \(|objects: |^remote: Total|^(?:hint|warning|Warning):|^Cloning|^From |^Please make|^and the|^packet: "
)
_NAMES = re.compile(r"(?<!\w)'[^']*'|(?<!\S)[^\s/]*+/\S*")
"""Quoted text, URLs and paths."""


def _likely_cure(reason: str) -> str:
    words = _NAMES.sub("", reason)  # a repository may well be called `certificates` or `connect`
    return next((cure for sign, cure in _CURES if re.search(sign, words)), "")


class SyncError(Exception):
    """A failure of one repository, in words that are safe to show and to store."""

    def __init__(self, reason: str, cure: str = "") -> None:
        self.reason = printable(redact(reason))[:400]
        self.cure = printable(cure) or _likely_cure(reason)
        super().__init__(self.reason, self.cure)


class GitError(SyncError):
    @classmethod
    def from_output(cls, stderr: bytes) -> "GitError":
        lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
        telling = [line.removeprefix("fatal: ") for line in lines if line and not _CHATTER.search(line)]
        return cls(" ".join(telling[-4:]) or "git failed without a message")

    @property
    def is_refused_login(self) -> bool:
        return self.cure == _CREDENTIALS


class StalledError(SyncError):
    """A transfer stopped moving. Trying another way would only wait as long again."""


def as_sync_error(error: Exception) -> SyncError:
    if isinstance(error, SyncError):
        return error
    if isinstance(error, OSError):
        is_denied = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        return SyncError(
            str(error), "Make the cache and index folders writable, or choose others." if is_denied else ""
        )
    return SyncError(f"unexpected {type(error).__name__}: {error}", "This is a fault in acdc-mcp; its log has details.")
