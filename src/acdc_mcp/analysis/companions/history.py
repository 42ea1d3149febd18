"""The evidence that lies in the commits before a change: the files that were changed together with its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.companions.evidence import Evidence, Signal
from acdc_mcp.budget import Budget
from acdc_mcp.history.log.commits import literal, walk
from acdc_mcp.history.objects import can_name
from acdc_mcp.sources.failures import GitError, StoppedError

_COMMITS_A_FILE = 30
_MOST_COMMITS = 300
_RECENT_COMMITS = 100
_LARGEST_COMMIT = 40
"""One with more files is a sweep, and ties none of them together."""
_SECONDS = 1.5
_MOST_KEPT = 8
_KEPT: dict[tuple[str, tuple[str, ...], int], list[set[str]]] = {}
"""A commit's past never changes, and both companions and tests ask for it, at each call about the same files."""


def add_history(evidence: Evidence, changes: ChangeSet, paths: Sequence[str]) -> None:
    """`paths` are those of the changed files' older states."""
    together: dict[str, Counter[str]] = defaultdict(Counter)
    counts = Counter[str]()
    for edited in commits_before(changes, paths, min(_COMMITS_A_FILE * len(paths), _MOST_COMMITS)):
        for path in edited.intersection(paths):
            if counts[path] < _COMMITS_A_FILE:
                together[path].update(edited)
                weight = 1 / (1 + counts[path]) / len(edited) ** 0.5
                for other in edited:
                    evidence.add(Signal.TOGETHER_LATELY, evidence.at([other]), path, weight)
                counts[path] += 1
    for path, others in together.items():
        for other, count in others.items():
            clue = f"{count} of the last {counts[path]} commits of {path}"
            evidence.add(Signal.TOGETHER, evidence.at([other]), clue, (count / (counts[path] + 1)) ** 2)
    for age, edited in enumerate(commits_before(changes, [], _RECENT_COMMITS)):
        for path in edited:
            evidence.add(Signal.RECENT, evidence.at([path]), "", 1 / (1 + age))


def commits_before(changes: ChangeSet, paths: Sequence[str], most: int) -> list[set[str]]:
    """The files of each commit that changed one of the paths, or of any if none is given, newest first.

    History is only a hint, so what is slow or missing is done without.
    """
    found: list[set[str]] = []
    if not (most and changes.pair and changes.pair.base) or changes.is_late():
        return found
    brief, commit = replace(changes.pair.comparison.objects, budget=Budget(_SECONDS)), changes.pair.base.commit
    if kept := _KEPT.get(key := (commit, tuple(paths), most)):
        return kept
    specs = [literal(brief, each) for each in paths if can_name(each)]
    with suppress(StoppedError, GitError):
        for entry in walk(brief, commit, specs, ["--no-merges", "--full-diff", f"-{most}"], edits=True):
            if entry.parents and len(entry.edits) <= _LARGEST_COMMIT:
                found.append({each.path for each in entry.edits})
        if len(found) > 1:  # a shallow clone may yet be deepened
            if len(_KEPT) >= _MOST_KEPT:
                _KEPT.clear()
            _KEPT[key] = found
    return found
