"""Gathers the evidence for each unchanged file, and weighs it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.companions.content import add_content
from acdc_mcp.analysis.companions.evidence import Evidence, Signal
from acdc_mcp.analysis.companions.history import add_history
from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.semantics.project import File

_MOST = 10
_MOST_CHANGED_FILES = 40
_MOST_REASONS = 3
_LISTED = (Signal.BREAKS, Signal.MAY_BREAK, Signal.LEFTOVER)
_TELLING = (Signal.LACKS, Signal.SAME_LINE, Signal.DROPPED, Signal.SIBLINGS, Signal.IMPLEMENTS, Signal.TOGETHER)
_STRONG = 0.5
"""The share of a clue that fits two files."""
_LIKELY = 0.3
"""The share of all files' odds that a likely one has."""


class Companion(NamedTuple):
    repo: str
    path: str
    reasons: list[str]
    is_likely: bool
    """Whether the evidence is good enough to show unasked. A file with a break or a leftover is shown with those."""


def companions_of(changes: ChangeSet, breaks: Sequence[BrokenLine], leftovers: Sequence[Leftover]) -> list[Companion]:
    """The likeliest first."""
    if not (evidence := _gathered(changes, breaks, leftovers)):
        return []
    strengths = evidence.strengths()
    odds = odds_of(strengths)
    others = {file for file, found in strengths.items() if found.keys().isdisjoint(_LISTED)}
    enough = _LIKELY * sum(odds[each] for each in others)
    kept = sorted(odds, key=lambda file: (file in others, -odds[file], file.path))[:_MOST]
    companions = []
    for file in sorted(kept, key=lambda each: -odds[each]):
        found = strengths[file]
        has_strong_clue = any(evidence.clues[file, each][0] >= _STRONG for each in _TELLING if each in found)
        is_likely = file in others and odds[file] >= enough and has_strong_clue
        signals = sorted(
            found, key=lambda each: (each not in _LISTED, each not in _TELLING, -each.weight * found[each])
        )
        reasons = [each.reason.format(evidence.clues[file, each][1]) for each in signals[:_MOST_REASONS]]
        companions.append(Companion(str(file.source), file.path, reasons, is_likely))
    return companions


def odds_of(strengths: dict[File, dict[Signal, float]]) -> dict[File, float]:
    return {file: math.exp(sum(it.weight * found[it] for it in found)) for file, found in strengths.items()}


def _gathered(changes: ChangeSet, breaks: Sequence[BrokenLine], leftovers: Sequence[Leftover]) -> Evidence | None:
    pairs = [each for each in changes.files if any(each)][:_MOST_CHANGED_FILES]
    if not pairs:
        return None
    evidence = Evidence(changes, next(filter(None, pairs[0])).source)
    sources = {str(each): each for each in evidence.project.sources}
    lines = [(Signal.BREAKS if it.is_certain else Signal.MAY_BREAK, it.repo, it.path, it.name) for it in breaks]
    lines += [(Signal.LEFTOVER, it.repo, it.path, it.name) for it in leftovers]
    for signal, repo, path, name in dict.fromkeys(lines):
        if repo in sources and (file := evidence.project.file(sources[repo], path)):
            evidence.add(signal, [file], name)
    add_content(evidence, changes, pairs)
    add_history(evidence, changes, [old.path for old, _ in pairs if old])
    return evidence
