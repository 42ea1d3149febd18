"""What speaks for each unchanged file. A clue that points at several files gives each an equal share."""

import math
from collections import defaultdict
from collections.abc import Collection
from enum import Enum

import numpy as np

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.index import postings
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import NO_DOC, File

MOST_FILES = 100
"""A clue that points at more files says nothing."""
_SCALE = 20


class Signal(Enum):
    """Each has a weight, and the reason that a reply gives, with a place for the strongest clue.

    The first three weights are chosen. `python -m benchmarks.companions fit` gives the others.
    """

    BREAKS = 4.0, "a line breaks: {}"
    MAY_BREAK = 1.5, "a line may break: {}"
    LEFTOVER = 1.5, "still has {}"
    LACKS = 0.66, "lacks {}, which the change uses"
    SAME_LINE = 0.48, "has a line that the change edited elsewhere: {}"
    DROPPED = 0.57, "has {}, which the change dropped"
    SIBLINGS = 0.54, "has {}"
    IMPLEMENTS = 0.29, "also defines {}"
    USES_OUTSIDE = 0.55, "names {}, whose declaration changed"
    USES_INSIDE = 0.44, "names {}, which changed"
    BROUGHT = 0.43, "has {}, which the change brought"
    NEARBY = 0.75, "has {}, which stands near the edits"
    TEST = 0.52, "is the test of {}"
    NAMESAKE = 0.37, "is named like {}"
    NAMED_IN_EDIT = 0.48, "is named in the edits of {}"
    PATH_WORD = 0.59, "has {} in its path, as a changed file does"
    SIMILAR = 0.6, "has many of the edits' words"
    FOLDER = 0.54, "lies beside {}"
    TOGETHER = 0.58, "changed in {}"
    TOGETHER_LATELY = 0.88, "lately changed with {}"
    RECENT = 0.4, "changed in the last few commits"

    def __init__(self, weight: float, reason: str) -> None:
        self.weight, self.reason = weight, reason


class Evidence:
    def __init__(self, changes: ChangeSet, source: Name) -> None:
        self.project, self.source = changes.after.project, source
        self.values: dict[File, dict[Signal, float]] = defaultdict(dict)
        self.clues: dict[tuple[File, Signal], tuple[float, str]] = {}
        """The strongest one, with its share."""
        unread = (self.project.file(source, path) for path in changes.not_analysed)
        self._changed = set(filter(None, (*(new for _, new in changes.files), *unread)))
        self.is_candidate = self.project.corpus.files_of({source}).copy()
        """For each file of the index, whether it is an unchanged one of this repository."""
        self.is_candidate[[each.doc for each in self._changed if each.doc != NO_DOC]] = False

    def add(self, signal: Signal, files: Collection[File], clue: str, weight: float = 1) -> None:
        files = [each for each in files if each not in self._changed]
        if len(files) > MOST_FILES:
            return
        for file in files:
            share, values = weight / len(files), self.values[file]
            values[signal] = values.get(signal, 0) + share
            if share > self.clues.get((file, signal), (0, ""))[0]:
                self.clues[file, signal] = share, clue

    def strengths(self) -> dict[File, dict[Signal, float]]:
        """Many weak clues add up ever more slowly, and a large change makes no signal stronger than one sure clue."""
        most: dict[Signal, float] = defaultdict(lambda: 1)
        for values in self.values.values():
            most |= {signal: value for signal, value in values.items() if value > most[signal]}
        return {
            file: {signal: math.log1p(_SCALE * value / most[signal]) for signal, value in values.items()}
            for file, values in self.values.items()
        }

    def at(self, paths: Collection[str]) -> list[File]:
        """The files at these paths. There are none if the paths are many."""
        files = (self.project.file(self.source, each) for each in paths)
        return list(filter(None, files)) if len(paths) <= MOST_FILES else []

    def holding(self, *words: str, declares: bool = False) -> list[File]:
        """The unchanged files that hold all the words, in any letter case. There are none if too many do."""
        docs = None
        for word in words:
            matches = self.project.matches(word)
            found = matches.docs[matches.packed & postings.DECLARED != 0] if declares else matches.docs
            found = found[self.is_candidate[found]]
            docs = found if docs is None else np.intersect1d(docs, found, assume_unique=True)
        if docs is None or len(docs) > MOST_FILES:
            return []
        return list(map(self.project.of_doc, docs.tolist()))
