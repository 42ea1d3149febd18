"""One Zoekt server and the repositories that it holds, which are listed in the background."""

import threading

import anyio

from acdc_mcp.names import Name
from acdc_mcp.printable import printable
from acdc_mcp.zoekt.client import Client, ZoektError, ZoektRepository

_LIST_EVERY_SECONDS = 30


class ZoektServer:
    def __init__(self, url: str) -> None:
        self.client = Client(url)
        self.repositories: dict[Name, ZoektRepository] = {}
        """It is replaced only when it changes."""
        self.error = ""
        """What went wrong when it was last listed. Until a listing works again, requests do not wait for it."""
        self.is_loading = False
        self.has_failed_since_listing = False
        self.was_listed = threading.Event()

    async def keep_listed(self, update_interval: float) -> None:
        """A server that is in trouble is asked again every second."""
        while True:
            await anyio.to_thread.run_sync(self._list, abandon_on_cancel=True)
            for _ in range(int(min(_LIST_EVERY_SECONDS, update_interval))):
                await anyio.sleep(1)
                if self.error or self.is_loading or self.has_failed_since_listing:
                    break

    def _list(self) -> None:
        self.has_failed_since_listing = False
        try:
            listed, self.is_loading = self.client.repositories()
            repositories = {Name(printable(each.name)): each for each in listed}
            if repositories != self.repositories:
                self.repositories = repositories
            self.error = ""
        except ZoektError as error:
            self.error = str(error)
        self.was_listed.set()
