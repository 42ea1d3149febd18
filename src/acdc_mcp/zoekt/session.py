"""One request's queries to one server, about some of its repositories."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from acdc_mcp.names import Name
from acdc_mcp.search.exact.syntax import escaped
from acdc_mcp.zoekt import dialect
from acdc_mcp.zoekt.client import ZoektFile, ZoektMatches
from acdc_mcp.zoekt.servers import ZoektServer


class Session:
    def __init__(self, server: ZoektServer, names: Collection[Name], filters: str) -> None:
        held = server.repositories
        self.client = server.client
        self.repositories = {name: held[name] for name in names if name in held}
        self.size = sum(each.files for each in self.repositories.values())
        self.is_loading = False
        self._wanted = {each.name for each in self.repositories.values()}
        self._branch = dialect.first_branch([each.name for each in self.repositories.values() if not each.branch])
        chosen = dialect.repositories(self._wanted, [each.name for each in held.values()])
        self._prefix = f"type:filename case:no {self._branch} {chosen} {filters}"

    def paths(self, query: str, most: int) -> ZoektMatches:
        """Every matching file is counted."""
        return self._checked(self.client.search(f"{self._prefix} {query}", most))

    def sample(self, query: str, most: int) -> ZoektMatches:
        """Each shard stops at `most` files, so a common word costs no more than a rare one."""
        return self._checked(self.client.search(f"{self._prefix} {query}", 4 * most, most_a_shard=most))

    def read(self, files: Sequence[ZoektFile]) -> list[ZoektFile]:
        paths_by_repo = defaultdict(list)
        for file in files:
            paths_by_repo[file.repo].append(escaped(file.path))
        choices = (
            f"( {dialect.repositories([repo], ())} {dialect.atom('file', '^(?:' + '|'.join(paths) + ')$')} )"
            for repo, paths in paths_by_repo.items()
        )
        query = f"type:filename case:yes {self._branch} {dialect.either(choices)}"
        return self._checked(self.client.search(query, 2 * len(files), whole=True)).files if files else []

    def _checked(self, answer: ZoektMatches) -> ZoektMatches:
        """Drops the files of a repository that came after the last listing, which an excluding filter lets in."""
        self.is_loading |= answer.is_loading
        return answer._replace(files=[each for each in answer.files if each.repo in self._wanted])
