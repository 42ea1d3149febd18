"""One call's questions to one server, about some of its repositories."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from acdc_mcp.zoekt import dialect
from acdc_mcp.zoekt.client import Answer, Client, File


class Session:
    def __init__(self, client: Client, wanted: Collection[str], held: Collection[str], filters: str) -> None:
        self.client = client
        self.is_loading = False
        self._wanted = wanted
        self._prefix = f"type:filename case:no branch:HEAD {dialect.repositories(wanted, held)} {filters}"

    def paths(self, query: str, most: int) -> Answer:
        """Every matching file is counted."""
        return self._checked(self.client.search(f"{self._prefix} {query}", most))

    def sample(self, query: str, most: int) -> Answer:
        """Each shard stops at `most` files, so a common word costs no more than a rare one."""
        return self._checked(self.client.search(f"{self._prefix} {query}", 4 * most, most_a_shard=most))

    def read(self, files: Sequence[File]) -> list[File]:
        paths_by_repo = defaultdict(list)
        for file in files:
            paths_by_repo[file.repo].append(dialect.escaped(file.path))
        choices = (
            f"( {dialect.repositories([repo], ())} {dialect.atom('file', '^(?:' + '|'.join(paths) + ')$')} )"
            for repo, paths in paths_by_repo.items()
        )
        query = f"type:filename case:yes branch:HEAD {dialect.either(choices)}"
        return self._checked(self.client.search(query, 2 * len(files), whole=True)).files if files else []

    def _checked(self, answer: Answer) -> Answer:
        """A repository that is new on the server passes a filter that only excludes."""
        self.is_loading |= answer.is_loading
        return answer._replace(files=[each for each in answer.files if each.repo in self._wanted])
