"""Asks all Zoekt servers at once for the files of one query, and asks another server where one fails."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import Document
from acdc_mcp.names import Name
from acdc_mcp.notes import ZoektLoading
from acdc_mcp.printable import path_bytes, plural, some
from acdc_mcp.search.external import ExternalQuery, Paths
from acdc_mcp.zoekt.client import SECONDS, ZoektError, ZoektFile
from acdc_mcp.zoekt.fetcher import Fetched, as_document, fetch
from acdc_mcp.zoekt.servers import ZoektServer
from acdc_mcp.zoekt.session import Session


class Gathering:
    def __init__(
        self,
        servers: Sequence[ZoektServer],
        query: ExternalQuery,
        filters: str,
        budget: Budget,
        *,
        needs_text: bool = False,
    ) -> None:
        """`filters` is in Zoekt's dialect. Without `needs_text`, files may come as paths alone, to be `read` later."""
        self.files: dict[Name, list[ZoektFile]] = defaultdict(list)
        self.files_by_term: Counter[bytes] = Counter()
        self.files_searched = 0
        self.sessions: dict[Name, Session] = {}
        """For each repository that was searched."""
        self._servers = servers
        self._query = query
        self._filters = filters
        self._budget = budget
        self._needs_text = needs_text
        self._errors = {server: server.error for server in servers}

    def run(self, names: Sequence[Name]) -> Self:
        while names:
            names = self._ask(names)
        return self

    def read(self, name: Name, path: str) -> Document:
        try:
            found = self.sessions[name].read([ZoektFile(self.files[name][0].repo, path_bytes(path).decode())])
        except ZoektError as error:
            raise UsageError(f"{error}, so {path} could not be read.") from None
        if not found:
            raise UsageError(f"{path} has just gone from {name}. Ask again.")
        return as_document(found[0])

    def _ask(self, names: Sequence[Name]) -> list[Name]:
        """Returns the repositories whose server has just failed."""
        names_by_server: dict[ZoektServer, list[Name]] = defaultdict(list)
        working_first = sorted(self._servers, key=lambda server: bool(self._errors[server]))
        for name in names:
            if holder := next((server for server in working_first if name in server.repositories), None):
                names_by_server[holder].append(name)
        pool, asked = ThreadPoolExecutor(len(self._servers)), []
        for server, held in names_by_server.items():
            if self._errors[server]:
                count = plural(len(held), "repository")
                self._budget.omit(f"{self._errors[server]}, so {count} went unsearched: {some(held, 3)}.")
            else:
                session = Session(server, held, self._filters)
                asked.append((server, session, pool.submit(fetch, session, self._query, needs_text=self._needs_text)))
        wait([future for _, _, future in asked], 2 * SECONDS)
        pool.shutdown(wait=False)
        failed = []
        for server, session, future in asked:
            try:
                self._take(session, future.result(0))
            except (ZoektError, TimeoutError) as error:
                self._errors[server] = str(error) or str(server.client.error("is too slow"))
                server.has_failed_since_listing = True
                failed += names_by_server[server]
        return failed

    def _take(self, session: Session, fetched: Fetched) -> None:
        name_by_repo = {each.name: name for name, each in session.repositories.items()}
        for file in sorted(set(fetched.files)):
            self.files[name_by_repo[file.repo]].append(file)
        self.sessions |= dict.fromkeys(session.repositories, session)
        self.files_by_term.update(fetched.files_by_term)
        self.files_searched += session.size
        if fetched.omission:
            self._budget.omit(fetched.omission)
        if session.is_loading:
            self._budget.omit(ZoektLoading.at(session.client.label))
        skipped = sum(each.skipped for each in session.repositories.values())
        if skipped and not isinstance(self._query, Paths):
            self._budget.omit(
                f"Zoekt at {session.client.label} skipped {plural(skipped, 'file')} of these repositories as too large."
            )
