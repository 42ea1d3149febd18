"""Which repositories there are. The updater and the library share one list, and ask for it each time."""

from collections.abc import Iterable, Sequence

from acdc_mcp.names import Name
from acdc_mcp.settings import Settings
from acdc_mcp.sources.git.urls import Remote, parse_remote
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.status import STATUS_FILE, read_status


class RepositoryList:
    def __init__(self, repositories: Iterable[Repository]) -> None:
        self.current: Sequence[Repository] = tuple(repositories)
        """A change replaces the whole sequence, so any thread may read it, and tell a change by its identity."""


def configured_repositories(settings: Settings) -> list[Repository]:
    """One for each name. Of two spellings of a repository, the first usable one is taken."""
    remotes: dict[Name, Remote] = {}
    for remote in map(parse_remote, settings.urls):
        if remote.name not in remotes or remotes[remote.name].problem:
            remotes[remote.name] = remote
    return [Repository(remote, settings) for remote in remotes.values()]


def cached_repositories(settings: Settings) -> list[Repository]:
    """Every repository in the cache, whoever put it there. A folder whose status does not name it is not ours."""
    found = []
    for file in sorted(settings.index_dir.glob(f"*/{STATUS_FILE}")):
        status = read_status(file.parent)
        remote = Remote(status.name.removesuffix(f"@{status.ref}"), status.url, status.ref)
        if status.name and remote.folder == file.parent.name and not file.parent.is_symlink():
            found.append(Repository(remote, settings))
    return found
