"""All of the user's Zoekt servers, as one external index."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.builder import segments_in_memory
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name
from acdc_mcp.notes import Note, ZoektLoading
from acdc_mcp.search.external import ExternalIndex, ExternalQuery, Names, Paths
from acdc_mcp.search.scope import ExternalStatistics
from acdc_mcp.settings import Settings
from acdc_mcp.sources.entries import Entry, FileCounts, Listing, State
from acdc_mcp.workers.background import Background
from acdc_mcp.zoekt import dialect
from acdc_mcp.zoekt.client import SECONDS
from acdc_mcp.zoekt.fetcher import as_document
from acdc_mcp.zoekt.gathering import Gathering
from acdc_mcp.zoekt.servers import ZoektServer


class Fleet(ExternalIndex):
    def __init__(self, settings: Settings, background: Background) -> None:
        self._servers = [ZoektServer(url) for url in settings.zoekt_urls]
        self._settings = settings
        self._state: object = None
        self._listing = Listing()
        for server in self._servers:
            background.start(server.keep_listed, settings.update_interval)

    def listing(self) -> Listing:
        for server in self._servers:
            server.was_listed.wait(2 * SECONDS)
            server.was_listed.set()  # so that only the first request waits for a silent server
        state = [(id(each.repositories), each.error, each.is_loading) for each in self._servers]
        if state != self._state:
            self._state = state
            working_first = sorted(self._servers, key=lambda each: bool(each.error))
            holders = {name: server for server in reversed(working_first) for name in server.repositories}
            unknown = [each for each in self._servers if each.error and not each.repositories]
            notes: list[Note] = [f"{each.error}, and was not searched." for each in unknown]
            notes += [ZoektLoading.at(it.client.label) for it in self._servers if it.is_loading and not it.error]
            self._listing = Listing([self._entry(*each) for each in holders.items()], notes, is_public=True)
        return self._listing

    def join(
        self, local: Corpus, names: Sequence[Name], query: ExternalQuery, extension: str, path: str, budget: Budget
    ) -> tuple[Corpus, ExternalStatistics]:
        found = Gathering(self._servers, query, dialect.filters(extension, path), budget).run(names)
        snapshots = dict(local.snapshots)
        for name, files in found.files.items():
            parts = ((each, np.ones(len(each.docs), np.bool_)) for each in segments_in_memory(map(as_document, files)))
            snapshots[name] = replace(snapshots[name], parts=tuple(parts))
        corpus = Corpus(snapshots, local.max_file_size, local.bundles)
        unread = {name for name, files in found.files.items() if files[0].content is None}
        corpus.defer(corpus.files_of(unread), cache(found.read))
        others = max(0, found.files_searched - sum(map(len, found.files.values())))
        is_fetched = corpus.files_of(found.files.keys())
        return corpus, ExternalStatistics(others, found.files_by_term, is_fetched, bool(found.sessions))

    def documents(self, names: Sequence[Name], query: Names | Paths, budget: Budget) -> list[tuple[Name, Document]]:
        found = Gathering(self._servers, query, "", budget, needs_text=True).run(names)
        return [(name, as_document(file)) for name, files in found.files.items() for file in files]

    def _entry(self, name: Name, server: ZoektServer) -> Entry:
        """Its snapshot is empty. A request fills it with the files that it needs."""
        held = server.repositories[name]
        snapshot = Snapshot(held.commit, self._settings.max_file_size, ())
        state, error = (State.FAILED, f"{server.error}.") if server.error else (State.READY, "")
        counts = FileCounts(held.files - held.skipped, held.skipped)
        return Entry(name, state, snapshot, branch=held.branch, error=error, external=counts)
