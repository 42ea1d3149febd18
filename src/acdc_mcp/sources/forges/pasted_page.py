"""A page's address that only the remote can explain: is `tree/release/1.0` a branch, or a folder of `release`?"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.forges.finder import Choice, Finder, ListedRepository
from acdc_mcp.sources.git.connection import Connection, parse_refs, short_name
from acdc_mcp.sources.git.urls import Remote


class PastedPage(Finder):
    def __init__(self, readings: Sequence[Remote], settings: Settings) -> None:
        """`readings` are what the address may mean, as `urls.readings` orders them."""
        self.label = str(readings[0].name)
        self.readings = readings
        self._settings = settings

    @property
    def identity(self) -> str:
        first = self.readings[0]
        return f"{first.url} {first.ref} {first.username} {first.password}"

    async def find(self, found: dict[str, ListedRepository], known: Collection[str]) -> None:
        first, last = self.readings[0], self.readings[-1]
        try:
            meant = await self._choose_among([each for each in self.readings if each.url == first.url])
        except GitError:
            if last.url == first.url or str(first.name) in known:
                raise
            meant = await self._choose_among(self.readings[1:])
        found[str(meant.name)] = ListedRepository(str(meant.name))

    async def _choose_among(self, readings: Sequence[Remote]) -> Remote:
        """If no ref fits, the last is taken. Its sync then fails, and names the nearest refs."""
        remote = replace(readings[0], ref="")
        connection = Connection(remote, self._settings.index_dir, self._settings.timeout, lambda *progress: None)
        refs = parse_refs(await connection.run(None, "ls-remote", "--heads", "--tags", "--", remote.url))
        names = {*refs, *map(short_name, refs)}
        return next((each for each in readings if each.ref in names), readings[-1])

    def choose(self, found: Sequence[ListedRepository]) -> Choice:
        names = {each.path for each in found}
        return Choice([each for each in self.readings if str(each.name) in names][:1])
