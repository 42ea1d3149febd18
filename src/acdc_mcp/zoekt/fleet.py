"""The repositories on the user's Zoekt servers, listed in the background."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import anyio
from anyio.from_thread import BlockingPortal

from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name
from acdc_mcp.printable import printable
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Collection, Entry, Listing, State
from acdc_mcp.zoekt.client import SECONDS, Client, Held, ZoektError

_LIST_EVERY = 30
_RETRY_SECONDS = 1
LOADING = "is still loading its shards, so some of its repositories were not searched"


@dataclass(eq=False)
class Host:
    client: Client
    held: dict[Name, Held] = field(default_factory=dict)
    problem: str = ""
    """What went wrong when it was last listed. Until a listing works again, calls do not wait for it."""
    is_loading: bool = False
    is_suspect: bool = False
    """Whether a call has failed on it since it was last listed."""
    was_asked: threading.Event = field(default_factory=threading.Event)

    def note(self, text: str) -> str:
        return f"Zoekt at {self.client.label} {text}."


class Fleet(Collection):
    def __init__(self, settings: Settings, portal: BlockingPortal) -> None:
        self.hosts = [Host(Client(url)) for url in settings.zoekt_urls]
        self._settings = settings
        self._state: object = None
        self._listing = Listing()
        for host in self.hosts:
            portal.start_task_soon(self._follow, host)

    def holders(self, name: Name) -> Sequence[Host]:
        """Those that work come first."""
        return sorted((host for host in self.hosts if name in host.held), key=lambda host: bool(host.problem))

    def listing(self) -> Listing:
        for host in self.hosts:
            host.was_asked.wait(2 * SECONDS)
            host.was_asked.set()
        state = [(id(host.held), host.problem, host.is_loading) for host in self.hosts]
        if state != self._state:
            self._state = state
            names = dict.fromkeys(name for host in self.hosts for name in host.held)
            unknown = [
                host.note(f"{host.problem}, and was not searched")
                for host in self.hosts
                if host.problem and not host.held
            ]
            loading = [host.note(LOADING) for host in self.hosts if host.is_loading and not host.problem]
            self._listing = Listing(list(map(self._entry, names)), [*unknown, *loading])
        return self._listing

    def _entry(self, name: Name) -> Entry:
        """Its snapshot is empty. A call fills it with the files that it needs."""
        host = self.holders(name)[0]
        held = host.held[name]
        snapshot = Snapshot(held.commit, self._settings.max_file_size, ())
        counts = (held.files - held.skipped, held.skipped)
        error = host.note(host.problem) if host.problem else ""
        return Entry(
            name, State.FAILED if error else State.READY, snapshot, branch=held.branch, error=error, on_zoekt=counts
        )

    async def _follow(self, host: Host) -> None:
        while True:
            await anyio.to_thread.run_sync(self._list, host, abandon_on_cancel=True)
            for _ in range(int(min(_LIST_EVERY, self._settings.update_interval))):
                await anyio.sleep(_RETRY_SECONDS)
                if host.problem or host.is_loading or host.is_suspect:
                    break

    def _list(self, host: Host) -> None:
        host.is_suspect = False
        try:
            every, host.is_loading = host.client.repositories()
            held = {Name(printable(each.name)): each for each in every}
            host.held, host.problem = host.held if held == host.held else held, ""
        except ZoektError as error:
            host.problem = str(error)
        host.was_asked.set()
