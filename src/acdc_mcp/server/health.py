"""Tells "no match" from "not searched": each repository's state, and the notes about it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

import numpy as np

from acdc_mcp.index.corpus import Corpus
from acdc_mcp.settings import Settings
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.status import Status

_MOST_NOTES_A_STATE = 3
_SLACK_SECONDS = 600


class State(StrEnum):
    FAILED = "failed"
    INDEXING = "indexing"
    STALE = "stale"
    READY = "ready"


@dataclass(frozen=True)
class Report:
    name: str
    state: State
    branch: str
    commit: str
    files_indexed: int
    files_skipped: int
    last_check: str
    error: str
    cure: str


class Health:
    def __init__(self, settings: Settings, repositories: Sequence[Repository]) -> None:
        self._settings = settings
        self._repositories = {repository.name: repository for repository in repositories}
        self._problems: Mapping[str, str] = {}
        self.was_waited_for: set[str] = set()

    def take_problems(self, problems: Mapping[str, str]) -> None:
        """Learns which indexes a reader cannot open, and tells the updater."""
        for name in {*self._problems, *problems}:
            self._repositories[name].record_damage(is_damaged=name in problems)
        self._problems = problems

    def has_failed(self, name: str) -> bool:
        """Since this instance started. An older failure may have come from settings that are now mended."""
        repository = self._repositories[name]
        return repository.status().failed_at >= repository.known_since

    def pending(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self._repositories[name].has_index() and not self.has_failed(name)]

    def _state(self, name: str, corpus: Corpus) -> tuple[State, Status]:
        status = self._repositories[name].status()
        if name not in corpus.generations:
            return State.FAILED if status.error else State.INDEXING, status
        overdue_at = status.checked_at + 2 * self._settings.update_interval + _SLACK_SECONDS
        is_overdue = self._settings.auto_update and status.checked_at and time.time() > overdue_at
        return State.STALE if status.error or is_overdue else State.READY, status

    def report(self, name: str, corpus: Corpus) -> Report:
        state, status = self._state(name, corpus)
        generation, docs = corpus.generations.get(name), corpus.docs_of_repo.get(name, slice(0))
        indexed = int(np.count_nonzero(corpus.is_searchable[docs]))
        return Report(
            name=name,
            state=state,
            branch=status.branch,
            commit=generation.manifest.commit if generation else "",
            files_indexed=indexed,
            files_skipped=int(np.count_nonzero(corpus.is_listed[docs])) - indexed,
            last_check=f"{datetime.fromtimestamp(status.checked_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
            if status.checked_at
            else "",
            error=status.error or self._problems.get(name, ""),
            cure=status.cure,
        )

    def notes(self, names: Sequence[str], corpus: Corpus) -> list[str]:
        troubled: dict[State, list[str]] = {}
        for name in names:
            if (state := self._state(name, corpus)[0]) is not State.READY:
                troubled.setdefault(state, []).append(name)
        notes = []
        for state, group in sorted(troubled.items()):
            notes += [_note(self.report(name, corpus)) for name in group[:_MOST_NOTES_A_STATE]]
            if others := group[_MOST_NOTES_A_STATE:]:
                named = ", ".join(others[:10]) + (f" and {len(others) - 10} more" if others[10:] else "")
                notes.append(f"Also {state}: {named}. See list_repos.")
        return notes


def _note(report: Report) -> str:
    trouble = f"{report.error.rstrip('.')}. {report.cure}".rstrip()
    if report.state is State.INDEXING:
        return f"{report.name} is still being indexed and was not searched" + (f": {trouble}" if report.error else ".")
    if report.state is State.FAILED:
        return f"{report.name} failed to sync and was not searched: {trouble}"
    since = f" (last good check {report.last_check})" if report.last_check else ""
    return f"{report.name} is stale{since}: {trouble if report.error else 'its sync is overdue.'}"
