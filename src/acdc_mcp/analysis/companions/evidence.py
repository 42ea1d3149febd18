"""What speaks for each unchanged file. A clue that points at several files gives each an equal share."""

from collections import defaultdict
from collections.abc import Collection
from enum import Enum

import numpy as np

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.index import postings
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File

MOST_FILES = 100
"""A clue that points at more files says nothing."""


class Signal(Enum):
    """Each value is the reason that a reply gives, with a place for the strongest clue."""

    BREAKS = "a line breaks: {}"
    MAY_BREAK = "a line may break: {}"
    LEFTOVER = "still has {}"
    LACKS = "lacks {}, which the change uses"
    SAME_LINE = "has a line that the change edited elsewhere: {}"
    DROPPED = "has {}, which the change dropped"
    SIBLINGS = "has {}"
    IMPLEMENTS = "also defines {}"
    USES_OUTSIDE = "names {}, whose declaration changed"
    USES_INSIDE = "names {}, which changed"
    PROVIDES = "defines {}, which the edited lines name"
    CALLED = "defines {}, which the edited lines call"
    BROUGHT = "has {}, which the change brought"
    NEARBY = "has {}, which stands near the edits"
    TEST = "is the test of {}"
    NAMESAKE = "is named like {}"
    NAMES_FILE = "names {}"
    NAMED_IN_EDIT = "is named in the edits of {}"
    NAMED_IN_FILE = "is named in {}"
    FOLDER = "lies beside {}"
    TOGETHER = "changed in {}"
    TOGETHER_LATELY = "lately changed with {}"
    BUSY = "changes often"
    RECENT = "changed in the last few commits"


class Evidence:
    def __init__(self, changes: ChangeSet, source: Name) -> None:
        self.project, self.source = changes.after.project, source
        self.values: dict[File, dict[Signal, float]] = defaultdict(dict)
        self.clues: dict[tuple[File, Signal], tuple[float, str]] = {}
        """The strongest one, with its share."""
        self._changed = {new for _, new in changes.files if new}
        self._is_here = self.project.corpus.files_of({source})

    def add(self, signal: Signal, files: Collection[File], clue: str, weight: float = 1) -> None:
        files = [each for each in files if each not in self._changed]
        for file in files if len(files) <= MOST_FILES else []:
            share, values = weight / len(files), self.values[file]
            values[signal] = values.get(signal, 0) + share
            if share > self.clues.get((file, signal), (0, ""))[0]:
                self.clues[file, signal] = share, clue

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
            found = found[self._is_here[found]]
            docs = found if docs is None else np.intersect1d(docs, found, assume_unique=True)
        if docs is None or len(docs) > MOST_FILES:
            return []
        return [each for each in map(self.project.of_doc, docs.tolist()) if each not in self._changed]
