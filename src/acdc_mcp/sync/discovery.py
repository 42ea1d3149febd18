"""Keeps one `*` entry's list fresh: when to list again, and what stays when a listing fails."""

import time
from dataclasses import replace

from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import log_failure
from acdc_mcp.sources.forges.finder import Finder, ListedRepository, RateLimitError
from acdc_mcp.sync.cached_listings import CachedListing, ListingFile
from acdc_mcp.workers.back_off import BackOff

_LONGEST_RATE_LIMIT = 24 * 3600
_PAUSE_EACH = 0.03
"""Seconds for each repository, so that a large local folder is listed less often."""


class Discovery:
    def __init__(self, finder: Finder, settings: Settings) -> None:
        self.finder = finder
        self.has_tried = False
        """Whether this process has been through `refresh`."""
        self.is_asked_for = False
        self._settings = settings
        self._interval = min(settings.update_interval, finder.longest_interval)
        self._back_off = BackOff(first=5, longest=min(600, self._interval))
        self._written: CachedListing | None = None
        self._file = ListingFile(settings.index_dir, finder.identity)
        self.listing = self._file.read_if_changed() or CachedListing()
        if (found := finder.look_now()) is not None:
            self.listing = CachedListing(tuple(found), time.time())

    async def keep_up(self) -> None:
        """Takes up what another instance has listed, and lists if that is due. Never raises."""
        self.listing = self._file.read_if_changed() or self.listing
        is_forced, self.is_asked_for = self.is_asked_for, False
        if is_forced or not self.has_tried or self._is_due():
            await self.refresh(is_forced=is_forced)

    async def refresh(self, *, is_forced: bool) -> None:
        """Lists the entry if that is due or forced, but never during a rate limit. It never raises."""
        asked_at = time.time()
        found: dict[str, ListedRepository] = {}
        try:
            if self._file.switch_to(await self.finder.log_in()):
                # The old list serves until these credentials have one of their own.
                self.listing = CachedListing(self.listing.found)
        except Exception as error:
            self.listing = self._after_failure(error, found)
        else:
            async with self._file.locked():
                self.listing = self._file.read_if_changed() or self.listing
                is_wanted = self._is_due() or (is_forced and not asked_at <= self.listing.listed_at <= time.time())
                if is_wanted and not self._is_rate_limited():
                    self.listing = await self._list(found)
                    self._share()
        self.has_tried = True

    def _share(self) -> None:
        """A local folder is listed every few seconds, which is too often to write down that nothing has changed."""
        is_frequent = self._interval == self.finder.longest_interval
        if not (is_frequent and self._written and self._written.content == self.listing.content):
            self._file.write(self.listing)
            self._written = self.listing

    def _is_rate_limited(self) -> bool:
        return 0 < self.listing.wait_until - time.time() <= _LONGEST_RATE_LIMIT

    def _is_due(self) -> bool:
        now = time.time()
        if self._is_rate_limited():
            return False
        if self.listing.error:
            has_waited_as_told = bool(self.listing.wait_until) and self._back_off.failures <= 1
            return has_waited_as_told or self._back_off.is_over()
        interval = min(self._settings.update_interval, max(self._interval, len(self.listing.found) * _PAUSE_EACH))
        is_recent = -60 < now - self.listing.listed_at < interval  # a clock may have been set back
        return not is_recent and (self._settings.auto_update or not self.has_tried)

    async def _list(self, found: dict[str, ListedRepository]) -> CachedListing:
        started, known = time.time(), {each.path for each in self.listing.found}
        try:
            await self.finder.find(found, known)
        except Exception as error:
            return self._after_failure(error, found)
        self._back_off.reset()
        if found.keys() != known or self.listing.error or not self.has_tried:
            duration_ms = round((time.time() - started) * 1000)
            get_logger(entry=self.finder.label).info("listed", repositories=len(found), duration_ms=duration_ms)
        return CachedListing(tuple(found.values()), started, self.finder.caveat())

    def _after_failure(self, error: Exception, found: dict[str, ListedRepository]) -> CachedListing:
        """Keeps the last list, and adds what the listing found before it failed."""
        failure = log_failure("listing failed", error, entry=self.finder.label)
        self._back_off.fail()
        return replace(
            self.listing,
            found=tuple(({each.path: each for each in self.listing.found} | found).values()),
            error=failure.reason,
            cure=failure.cure,
            wait_until=error.until if isinstance(error, RateLimitError) else 0.0,
        )
