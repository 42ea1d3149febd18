"""Why a sync failed, and the likely cure."""

import errno
import re
from enum import Enum, auto

from acdc_mcp.logs import get_logger
from acdc_mcp.printable import printable
from acdc_mcp.redaction import redact

STALLED = "git made no progress"
NETWORK_CURE = "Check the network, and pass HTTPS_PROXY in the host's MCP settings if you need a proxy."


class Cause(Enum):
    """The kinds of failure. Recovery is steered by these, and never by the words of a message."""

    UNKNOWN = auto()
    DISK_FULL = auto()
    HOST_KEY = auto()
    SSH_KEY = auto()
    LOGIN = auto()
    OWNERSHIP = auto()
    CERTIFICATE = auto()
    DUMB_SERVER = auto()
    PARTIAL_CLONE = auto()
    NOT_FOUND = auto()
    NETWORK = auto()


_SIGNS = {
    Cause.DISK_FULL: r"No space left|quota exceeded|out of diskspace",
    Cause.HOST_KEY: r"Host key verification|HOST IDENTIFICATION",
    Cause.SSH_KEY: r"Permission denied \(|Permission denied, please|authentication failures",
    Cause.LOGIN: r"Authentication failed|could not read (?:Username|Password)|error: 40[13]",
    Cause.OWNERSHIP: r"dubious ownership",
    Cause.CERTIFICATE: r"certificate",
    Cause.DUMB_SERVER: r"dumb http",
    Cause.PARTIAL_CLONE: r"promisor remote|lazy fetching",
    Cause.NOT_FOUND: r"not found|does not appear to be a git|does not exist|error: 404|not exported",
    Cause.NETWORK: r"resolve (?:host|proxy)|onnect|unreachable|timed out|no progress|hung up|early EOF|error: 5\d\d",
}
_CURES = {
    Cause.DISK_FULL: "Free some disk space; `acdc-mcp prune` removes unused repositories.",
    Cause.HOST_KEY: "Connect once with ssh in a terminal, to check and accept the host key.",
    Cause.SSH_KEY: "Load a key with ssh-add, and pass SSH_AUTH_SOCK to this server in the host's MCP settings.",
    Cause.LOGIN: (
        "Check the token: put it in the URL (https://user:TOKEN@host/path), or set up a git credential helper "
        "that works without a prompt."
    ),
    Cause.OWNERSHIP: "Trust the folder: git config --global --add safe.directory PATH.",
    Cause.CERTIFICATE: "Point git's http.sslCAInfo at the certificate authority of this server or proxy.",
    Cause.DUMB_SERVER: "This server offers no shallow clones. Clone it yourself, and list the local path.",
    Cause.PARTIAL_CLONE: (
        "It is a partial (blobless) clone that lacks some files' content. List its origin's URL instead, or check "
        "out its branch, which fetches them."
    ),
    Cause.NOT_FOUND: "Check the URL. A private repository also needs credentials.",
    Cause.NETWORK: NETWORK_CURE,
}
_CHATTER = re.compile(
    r"\d+% \(|objects: |^remote: Total|^(?:hint|warning|Warning):|^Cloning|^From |^Please make|^and the|^packet: "
)
_NAMES = re.compile(r"(?<!\w)'[^']*'|(?<!\S)[^\s/]*+/\S*")
"""Quoted text, URLs and paths."""


def _cause_of(reason: str) -> Cause:
    words = _NAMES.sub("", reason)  # a repository may well be called `certificates` or `connect`
    return next((cause for cause, sign in _SIGNS.items() if re.search(sign, words)), Cause.UNKNOWN)


class SyncError(Exception):
    """A failure of one repository, in words that are safe to show and to store."""

    def __init__(self, reason: str, cure: str = "", cause: Cause | None = None) -> None:
        self.reason = printable(redact(reason))[:400]
        self.cause = cause or _cause_of(reason)
        self.cure = printable(cure) or _CURES.get(self.cause, "")
        super().__init__(self.reason, self.cure, self.cause)


class GitError(SyncError):
    @classmethod
    def from_output(cls, stderr: bytes) -> "GitError":
        lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
        telling = [line.removeprefix("fatal: ") for line in lines if line and not _CHATTER.search(line)]
        # The line that names the cause may come before several that only report its effects.
        causes = [line for line in telling[:-4] if _cause_of(line) not in (Cause.UNKNOWN, Cause.NETWORK)]
        return cls(" ".join([*causes[-1:], *telling[-4:]]) or "git failed without a message")

    @property
    def may_be_damage(self) -> bool:
        """Whether a new clone might help. It would meet any known cause again."""
        return self.cause is Cause.UNKNOWN


class StalledError(SyncError):
    """A transfer or a worker stopped moving. Trying another way would only wait as long again."""


class PausedLeaderError(SyncError):
    @classmethod
    def of(cls, process: str) -> "PausedLeaderError":
        return cls(f"process {process} holds sync.lock and is paused", "Resume that acdc-mcp, or end it.")


class EmptyRemoteError(SyncError):
    pass


class StoppedError(Exception):
    """Git's work ended early, for lack of time or of objects. The call's budget has a note that says which."""


def as_sync_error(error: Exception) -> SyncError:
    if isinstance(error, SyncError):
        return error
    if isinstance(error, OSError):
        is_denied = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        cure = "Make the cache and index folders writable, or choose others." if is_denied else ""
        return SyncError(str(error), cure)
    return SyncError(f"unexpected {type(error).__name__}: {error}", "This is a fault in acdc-mcp; its log has details.")


def log_failure(event: str, error: Exception, **context: str) -> SyncError:
    """Returns what was logged. Only a fault of our own comes with a traceback."""
    failure = as_sync_error(error)
    is_foreseen = isinstance(error, SyncError | OSError)
    get_logger(**context).warning(event, error=failure.reason, cure=failure.cure, exc_info=not is_foreseen)
    return failure


def with_cure(reason: str, cure: str) -> str:
    return f"{reason.rstrip('.')}. {cure}".rstrip()
