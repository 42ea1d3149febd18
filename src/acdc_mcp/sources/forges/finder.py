"""A finder lists the repositories of one entry in --git-repos-urls, such as `github.com/acme/*`."""

import fnmatch
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple

from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.git.urls import Remote


class ListedRepository(NamedTuple):
    """One repository in a listing. It holds no URL: those are made from the entry, so none can lead elsewhere."""

    path: str
    size: int = 0
    pushed_at: float = 0.0
    is_fork: bool = False
    is_archived: bool = False
    is_empty: bool = False


class Choice(NamedTuple):
    remotes: Sequence[Remote]
    left_out: tuple[tuple[str, int], ...] = ()
    """How many were left out as "archived", "empty" or "forks"."""


class RateLimitError(SyncError):
    def __init__(self, reason: str, cure: str, until: float) -> None:
        super().__init__(reason, cure)
        self.until = until


class Finder(ABC):
    label: str
    """The entry as replies name it, such as `github.com/acme/*`."""
    longest_interval = math.inf
    """Seconds between listings, for an entry that is cheap enough to list more often than the update interval."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """The same for all entries that would get the same listing. It may hold a secret."""

    async def log_in(self) -> str:
        """Comes before each `find`. Returns the credential that `identity` could not know, if there is one."""
        return ""

    def look_now(self) -> list[ListedRepository] | None:
        """The listing, if it can be had without the network."""
        return None

    @abstractmethod
    async def find(self, found: dict[str, ListedRepository], known: Collection[str]) -> None:
        """Fills `found`, by path. If it raises, `found` is partial. `known` are the paths of the last listing."""

    @abstractmethod
    def choose(self, found: Sequence[ListedRepository]) -> Choice: ...

    def caveat(self) -> str:
        """Says why the last `find` may have missed repositories, as it does without a token."""
        return ""


def wildcard(pattern: str) -> re.Pattern[str]:
    """Only `*` is special, and it matches `/` too. Case is ignored, as forges ignore it."""
    return re.compile(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pattern)), re.IGNORECASE)
