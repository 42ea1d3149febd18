"""Who uses a name: a count for each repository, and its most telling lines."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.corpus import Docs
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.results import Line, excerpts_at
from acdc_mcp.search.scope import Scope

_FILES_SHOWN = 12
_LINES_TRIED = 12
_NOT_A_CALL = re.compile(r"\s*(?:#|//|/?\*|import\b|from \S+ import|use |using )")


@dataclass(frozen=True)
class Users:
    """The files that hold a name."""

    docs: Docs
    scores: scoring.Scores
    """How worth showing each is."""
    qualifier: str
    has_qualifier: NDArray[np.bool_]


@dataclass(frozen=True)
class Uses:
    repo: str
    files: int
    is_likely: bool
    """False where no file holds a qualified name's qualifier too, so that these are probably namesakes."""
    samples: Iterator[tuple[str, Line]]
    """A path and one line of it, best first."""


def uses_by_repo(scope: Scope, pattern: Pattern, users: Users, defined_at: Mapping[int, Set[int]]) -> list[Uses]:
    """A use is the name as a whole word, on a line that does not define it. No types are resolved."""
    corpus = scope.corpus

    def doubt(line: Line) -> tuple[bool, bool, bool]:
        return _NOT_A_CALL.match(line.text) is not None, users.qualifier not in line.text, "(" not in line.text

    def best_line(doc: int) -> Line | None:
        text = corpus.document(doc).text
        matches = (line for (line,) in excerpts_at(text, pattern.first_in_each_line(text), 0))
        lines = list(islice((line for line in matches if line.number not in defined_at.get(doc, ())), _LINES_TRIED))
        return min(lines, key=doubt, default=None)

    def samples(docs: Docs, scores: scoring.Scores) -> Iterator[tuple[str, Line]]:
        """Files that only mention the name, in comments or imports, wait for those that call it."""
        mentions = []
        for doc in scoring.best(corpus, docs, scores, _FILES_SHOWN):
            if (line := best_line(doc)) and _NOT_A_CALL.match(line.text):
                mentions.append((corpus.address(doc)[1], line))
            elif line:
                yield corpus.address(doc)[1], line
        yield from mentions

    is_use = users.docs >= 0
    is_use[users.docs.searchsorted([doc for doc in defined_at if best_line(doc) is None])] = False
    docs, scores, has_qualifier = users.docs[is_use], users.scores[is_use], users.has_qualifier[is_use]
    found = []
    numbers = corpus.name_numbers[docs]
    for number in np.unique(numbers).tolist():
        is_inside = numbers == number
        is_likely = bool(has_qualifier[is_inside].any() or not has_qualifier.any())
        its_samples = samples(docs[is_inside], scores[is_inside])
        found.append(Uses(str(corpus.names[number]), int(is_inside.sum()), is_likely, its_samples))
    return sorted(found, key=lambda uses: (not uses.is_likely, -uses.files))
