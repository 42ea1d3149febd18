"""Who uses a name: a count for each repository, and its most telling lines."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import islice

from acdc_mcp.index.corpus import Docs
from acdc_mcp.search import scoring
from acdc_mcp.search.pattern import Pattern
from acdc_mcp.search.results import Line, excerpts_at
from acdc_mcp.search.scope import Scope

_FILES_SHOWN = 12
_NOT_A_CALL = re.compile(r"\s*(?:#|//|/?\*|import\b|from \S+ import|use |using )")


@dataclass(frozen=True)
class Uses:
    repo: str
    files: int
    samples: Iterator[tuple[str, Line]]
    """A path and one line of it, best first."""


def uses_by_repo(
    scope: Scope, pattern: Pattern, users: tuple[Docs, scoring.Scores], defined_at: Mapping[int, Set[int]]
) -> list[Uses]:
    """A use is the name as a whole word, on a line that does not define it. No types are resolved."""
    corpus, (docs, scores) = scope.corpus, users

    def best_line(doc: int) -> Line | None:
        text = corpus.document(doc).text
        matches = (line for (line,) in excerpts_at(text, pattern.first_in_each_line(text), 0))
        lines = list(islice((line for line in matches if line.number not in defined_at.get(doc, ())), 6))
        return min(lines, key=lambda line: _NOT_A_CALL.match(line.text) is not None, default=None)

    def samples(docs: Docs, scores: scoring.Scores) -> Iterator[tuple[str, Line]]:
        for doc in scoring.best(corpus, docs, scores, _FILES_SHOWN):
            if line := best_line(doc):
                yield corpus.address(doc)[1], line

    is_use = docs >= 0
    is_use[docs.searchsorted([doc for doc in defined_at if best_line(doc) is None])] = False
    docs, scores = docs[is_use], scores[is_use]
    found = []
    for repo, span in corpus.docs_of_repo.items():
        first, last = docs.searchsorted([span.start, span.stop]).tolist()
        if first < last:
            found.append(Uses(repo, last - first, samples(docs[first:last], scores[first:last])))
    return sorted(found, key=lambda uses: -uses.files)
