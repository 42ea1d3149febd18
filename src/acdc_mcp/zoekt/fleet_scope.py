"""A scope that joins the local index with the files that the Zoekt servers have for one call."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.builder import segments_in_memory
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document
from acdc_mcp.index.snapshot import Part
from acdc_mcp.names import Name
from acdc_mcp.printable import path_bytes, plural
from acdc_mcp.search.scope import Elsewhere, Scope, select
from acdc_mcp.zoekt import dialect, needs
from acdc_mcp.zoekt.client import SECONDS, File, ZoektError
from acdc_mcp.zoekt.fetcher import Haul, as_document, fetch
from acdc_mcp.zoekt.fleet import LOADING, Fleet, Host
from acdc_mcp.zoekt.session import Session


class FleetScope:
    def __init__(self, fleet: Fleet, budget: Budget, extension: str, path: str) -> None:
        self._fleet = fleet
        self._budget = budget
        self._extension, self._path = extension, path
        self._files: dict[Name, list[File]] = defaultdict(list)
        self._sessions: dict[Name, Session] = {}
        self._files_by_term: Counter[bytes] = Counter()
        self._size = 0
        self._problems: dict[Host, str] = {}

    def build(
        self, local: Corpus, names: Sequence[Name], joined: Sequence[Name], remote: Sequence[Name], need: needs.Need
    ) -> Scope:
        """`remote` are those of the names that are on Zoekt."""
        waiting = remote
        while waiting:  # another server may hold what one has failed on
            waiting = self._ask(waiting, need)
        snapshots = dict(local.snapshots)
        for name, files in self._files.items():
            snapshots[name] = replace(snapshots[name], parts=tuple(_parts(files)))
        corpus = Corpus(snapshots, local.max_file_size, local.bundles)
        unread = [name for name, files in self._files.items() if files[0].content is None]
        corpus.defer(corpus.files_of(set(unread)), cache(self._read))
        scope = select(corpus, names, self._extension, self._path, joined)
        fetched = sum(map(len, self._files.values()))
        elsewhere = Elsewhere(max(0, self._size - fetched), self._files_by_term, corpus.files_of(self._files.keys()))
        return replace(scope, elsewhere=elsewhere, has_index=bool(self._sessions) or len(names) > len(remote))

    def _ask(self, names: Sequence[Name], need: needs.Need) -> list[Name]:
        """Returns those to ask again."""
        names_by_host: dict[Host, list[Name]] = defaultdict(list)
        for name in names:
            for host in sorted(self._fleet.holders(name), key=self._problems.__contains__)[:1]:
                names_by_host[host].append(name)
        for host in list(names_by_host):
            if problem := self._problems.get(host) or host.problem:
                self._note_failure(host, problem, names_by_host.pop(host))
        if not names_by_host:
            return []
        pool = ThreadPoolExecutor(len(names_by_host))
        futures = {host: pool.submit(self._fetch, host, its, need) for host, its in names_by_host.items()}
        wait(futures.values(), 2 * SECONDS)
        pool.shutdown(wait=False)
        again = []
        for host, future in futures.items():
            try:
                self._take(host, names_by_host[host], need, *future.result(0))
            except (ZoektError, TimeoutError) as error:
                self._problems[host] = str(error) or "is too slow"
                host.is_suspect = True
                again += names_by_host[host]
        return again

    def _fetch(self, host: Host, names: Sequence[Name], need: needs.Need) -> tuple[Session, Haul, int]:
        held = [host.held[name] for name in names if name in host.held]
        every = [each.name for each in host.held.values()]
        session = Session(
            host.client, {each.name for each in held}, every, dialect.filters(self._extension, self._path)
        )
        size = sum(each.files for each in held)
        return session, fetch(session, need, size), size

    def _take(
        self, host: Host, names: Sequence[Name], need: needs.Need, session: Session, haul: Haul, size: int
    ) -> None:
        held = {name: host.held[name] for name in names if name in host.held}
        name_by_repo = {each.name: name for name, each in held.items()}
        for file in sorted(set(haul.files)):
            self._files[name_by_repo[file.repo]].append(file)
        self._sessions |= dict.fromkeys(names, session)
        self._files_by_term.update(haul.files_by_term)
        self._size += size
        for gap in filter(None, [haul.gap, LOADING * session.is_loading]):
            self._budget.omit(host.note(gap))
        if (skipped := sum(each.skipped for each in held.values())) and not isinstance(need, needs.Paths):
            self._budget.omit(host.note(f"skipped {plural(skipped, 'file')} of these repositories as too large"))

    def _note_failure(self, host: Host, problem: str, names: Sequence[Name]) -> None:
        some = ", ".join(map(str, names[:3])) + " and others" * bool(names[3:])
        self._budget.omit(host.note(f"{problem}, so {plural(len(names), 'repository')} went unsearched: {some}"))

    def _read(self, name: Name, path: str) -> Document:
        session = self._sessions[name]
        try:
            found = session.read([File(self._files[name][0].repo, path_bytes(path).decode())])
        except ZoektError as error:
            raise UsageError(f"Zoekt at {session.client.label} {error}, so {path} could not be read.") from None
        if not found:
            raise UsageError(f"{path} has just gone from {name}. Ask again.")
        return as_document(found[0])


def _parts(files: Sequence[File]) -> Iterator[Part]:
    for segment in segments_in_memory(map(as_document, files)):
        yield segment, np.ones(len(segment.docs), np.bool_)
