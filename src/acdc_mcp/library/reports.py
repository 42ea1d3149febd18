"""The state of each source: as a row for `list_repos`, and as the notes of a search that could not use it."""

from collections.abc import Iterator, Sequence

import numpy as np

from acdc_mcp.index.corpus import Corpus
from acdc_mcp.names import SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import some
from acdc_mcp.records import Record
from acdc_mcp.sources.entries import Entry, State

_MOST_NOTES_A_STATE = 3


class Report(Record):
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
    kind: SourceKind


def reports_of(entries: Sequence[Entry], corpus: Corpus) -> Iterator[Report]:
    listed, searchable = (
        dict(zip(corpus.names, np.bincount(corpus.name_numbers[mask]).tolist(), strict=False))
        for mask in (corpus.is_listed, corpus.is_searchable)
    )
    for each in entries:
        name, indexed = each.name, searchable.get(each.name, 0)
        commit = each.snapshot.revision if each.snapshot and name.has_commit else ""
        indexed, skipped = each.external or (indexed, listed.get(name, 0) - indexed)
        trouble = (each.last_check, each.error, each.cure)
        yield Report(str(name), each.state, each.branch, commit, indexed, skipped, *trouble, name.kind)


def notes_on_unready(entries: Sequence[Entry]) -> Iterator[Note]:
    """An external index writes its own notes, since it may have another server to ask."""
    for state in (State.FAILED, State.INDEXING, State.STALE):
        group = [entry for entry in entries if entry.state is state and not entry.external]
        names = [entry.name for entry in group]
        if state is State.INDEXING and len(group) > _MOST_NOTES_A_STATE:
            yield (
                f"{len(names)} of {len(entries)} sources are still being indexed and were not searched: "
                f"{some(names, 3)}. Ask again shortly, or name one in `repo` to wait for it."
            )
            continue
        yield from (entry.note for entry in group[:_MOST_NOTES_A_STATE])
        if others := names[_MOST_NOTES_A_STATE:]:
            yield f"Also {state}: {some(others, 10)}. See list_repos."
