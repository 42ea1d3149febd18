"""One tool call's view of the library. It blocks, so a server runs it in a thread."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.library.catalog import Catalog, Library
from acdc_mcp.library.entries import Entry, State
from acdc_mcp.library.selection import matching_names, one_name
from acdc_mcp.names import Name
from acdc_mcp.search.scope import Scope
from acdc_mcp.settings import NO_REPOSITORIES

WAIT_SECONDS = 20
_LOOK_EVERY = 0.05
_MOST_NOTES_A_STATE = 3

OnProgress = Callable[[int, str], None]
"""Takes the seconds that a call has waited, and what for."""


@dataclass(frozen=True)
class Report:
    """One row of `list_repos` and of `acdc-mcp status`. The fields are released keys of `--json`."""

    name: str
    state: State
    branch: str
    commit: str
    files_indexed: int
    files_skipped: int
    last_check: str
    error: str
    cure: str


class Call:
    """Whatever it selects but cannot search goes into the budget's omissions."""

    def __init__(
        self, library: Library, budget: Budget, patience: float = WAIT_SECONDS, on_progress: OnProgress | None = None
    ) -> None:
        self.budget = budget
        self.reply_size = library.settings.max_reply_size
        self._library = library
        self._patience = patience
        self._on_progress = on_progress
        self._waited = 0.0

    def scope(self, repo: str, extension: str = "", path: str = "") -> Scope:
        """The files that pass these filters."""
        catalog, names = self._select(lambda every: matching_names(every, repo))
        return catalog.scope(names, extension, path)

    def one(self, repo: str) -> tuple[Entry, Scope]:
        """The one source that `repo` names, which has a snapshot, and all of its files."""
        catalog, (name,) = self._select(lambda every: [one_name(every, repo)])
        entry = catalog.entries[name]
        if entry.snapshot is None:
            raise UsageError(entry.note)
        return entry, catalog.scope([name], "", "")

    def reports(self, repo: str) -> list[Report]:
        """It does not wait for anything."""
        catalog = self._library.current()
        names = matching_names(list(catalog.entries), repo) if catalog.entries else []
        corpus = catalog.corpus
        listed, indexed = (
            dict(zip(corpus.names, np.bincount(corpus.name_numbers[mask]).tolist(), strict=False))
            for mask in (corpus.is_listed, corpus.is_searchable)
        )
        return [_report(catalog.entries[name], listed.get(name, 0), indexed.get(name, 0)) for name in names]

    def wait(self, pending: Callable[[], str]) -> bool:
        """Waits with progress until `pending` names nothing more to wait for. False if the call's patience ran out."""
        reported = -1
        while message := pending():
            if self._waited >= self._patience or self.budget.is_cancelled:
                return False
            started = time.monotonic()
            if self._on_progress and int(self._waited) > reported:
                self._on_progress(reported := int(self._waited), message)
            time.sleep(_LOOK_EVERY)
            self._waited += time.monotonic() - started
            self.budget.extend(time.monotonic() - started)
        return True

    def _select(self, choose: Callable[[list[Name]], list[Name]]) -> tuple[Catalog, list[Name]]:
        catalog = self._library.current()
        if not catalog.entries:
            raise UsageError(NO_REPOSITORIES)
        names = choose(list(catalog.entries))
        awaited = [name for name in names if catalog.entries[name].is_awaited]
        has_nothing_else = not any(catalog.entries[name].snapshot for name in names)
        if awaited and (has_nothing_else or not self._library.was_waited_for.issuperset(awaited)):
            self.wait(lambda: self._still_indexing(awaited))
            self._library.was_waited_for.update(awaited)
            catalog = self._library.current()
            names = choose(list(catalog.entries))
        self._note_trouble([catalog.entries[name] for name in names])
        return catalog, names

    def _still_indexing(self, names: Sequence[Name]) -> str:
        entries = self._library.current().entries
        pending = [name for name in names if name in entries and entries[name].is_awaited]
        others = f" and {len(pending) - 1} more" if pending[1:] else ""
        return f"Indexing {pending[0]}{others}" if pending else ""

    def _note_trouble(self, entries: Sequence[Entry]) -> None:
        for state in (State.FAILED, State.INDEXING, State.STALE):
            group = [entry for entry in entries if entry.state is state]
            for entry in group[:_MOST_NOTES_A_STATE]:
                self.budget.omit(entry.note)
            if others := [str(entry.name) for entry in group[_MOST_NOTES_A_STATE:]]:
                named = ", ".join(others[:10]) + (f" and {len(others) - 10} more" if others[10:] else "")
                self.budget.omit(f"Also {state}: {named}. See list_repos.")


def _report(entry: Entry, listed: int, indexed: int) -> Report:
    commit = entry.snapshot.revision if entry.snapshot else ""
    facts = (entry.branch, commit, indexed, listed - indexed, entry.last_check, entry.error, entry.cure)
    return Report(str(entry.name), entry.state, *facts)
