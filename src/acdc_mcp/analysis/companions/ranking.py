"""Weighs the evidence for each unchanged file. `python -m benchmarks.companions fit` gives the weights."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.analysis.companions.content import add_content
from acdc_mcp.analysis.companions.evidence import Evidence, Signal
from acdc_mcp.analysis.companions.history import add_history
from acdc_mcp.analysis.leftovers.report import Leftover
from acdc_mcp.index.roles import Role
from acdc_mcp.semantics.project import File

MOST = 10
_MOST_CHANGED_FILES = 40
_MOST_REASONS = 3
_SCALE = 20
_WEIGHTS: dict[str, float] = {each.name: 0.5 for each in Signal}
_GOOD = 12.0


class Companion(NamedTuple):
    repo: str
    path: str
    reasons: list[str]
    is_likely: bool
    """Whether the evidence is good enough to show unasked. A file with a break or a leftover is shown with those."""


def companions_of(changes: ChangeSet, breaks: Sequence[BrokenLine], leftovers: Sequence[Leftover]) -> list[Companion]:
    """The likeliest first."""
    changed = [file for old, new in changes.files if (file := new or old)]
    if not changed:
        return []
    evidence, pairs = Evidence(changes, changed[0].source), changes.files[:_MOST_CHANGED_FILES]
    sources = {str(each): each for each in evidence.project.sources}
    lines = [(Signal.BREAKS if it.is_certain else Signal.MAY_BREAK, it.repo, it.path, it.name) for it in breaks]
    lines += [(Signal.LEFTOVER, it.repo, it.path, it.name) for it in leftovers]
    for signal, repo, path, name in dict.fromkeys(lines):
        if repo in sources and (file := evidence.project.file(sources[repo], path)):
            evidence.add(signal, [file], name)
    listed = set(evidence.values)
    add_content(evidence, changes, pairs)
    add_history(evidence, changes, [old.path for old, _ in pairs if old])
    scores = scored({file: features(file, values, changed) for file, values in evidence.values.items()})
    order = sorted(scores, key=lambda file: (-scores[file], file.path))
    kept = set(sorted(order, key=lambda file: file not in listed)[:MOST])
    return [
        Companion(str(file.source), file.path, _reasons(evidence, file), file not in listed and scores[file] >= _GOOD)
        for file in order
        if file in kept
    ]


def features(file: File, values: dict[Signal, float], changed: Iterable[File]) -> dict[str, float]:
    """Many weak clues add up ever more slowly. The rest says what sort of file it is."""
    found = {signal.name: math.log1p(_SCALE * value) for signal, value in values.items()}
    for role in (Role.TEST, Role.DOC, Role.DATA, Role.HISTORY, Role.GENERATED):
        if file.roles & role:
            found[f"{role.name}_FILE"] = 1
    return found


def scored(candidates: dict[File, dict[str, float]]) -> dict[File, float]:
    return {file: sum(_WEIGHTS.get(name, 0) * it for name, it in found.items()) for file, found in candidates.items()}


def _reasons(evidence: Evidence, file: File) -> list[str]:
    """Those that weigh the most, after any break or leftover."""
    values = evidence.values[file]
    weights = {each: _WEIGHTS[each.name] * math.log1p(_SCALE * value) for each, value in values.items()}
    first = (Signal.BREAKS, Signal.MAY_BREAK, Signal.LEFTOVER)
    order = sorted(weights, key=lambda each: (each not in first, -weights[each]))[:_MOST_REASONS]
    return [each.value.format(evidence.clues[file, each][1]) for each in order]
