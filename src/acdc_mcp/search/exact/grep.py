"""Literal and regex search: every matching file, best first."""

from collections.abc import Iterator

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.enclosing import with_enclosing
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.misreadings import explain
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.results import Excerpt, Hit, Page, Results, excerpts_at
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.search.weights import role_factors

_SCORED_WORDS = 2
_SECONDS_FOR_LINES = 3
"""Kept back from the search for files, so that one which runs out of time can still show what it found."""
_LINES_TOGETHER = 8
"""Of a match across lines, this many are shown or left out as one."""


def search_exact(scope: Scope, pattern: Pattern, page: Page, budget: Budget, *, explains: bool = True) -> Results:
    """With `explains`, a note tells why a pattern that was likely meant otherwise found nothing."""
    omissions = len(budget.omissions)
    budget.extend(-_SECONDS_FOR_LINES)
    is_match = matching_files(scope, pattern, budget)
    docs = np.flatnonzero(
        is_match if scope.corpus.is_unread is None else is_match | (scope.corpus.is_unread & scope.mask)
    )
    budget.extend(_SECONDS_FOR_LINES)
    is_complete = len(budget.omissions) == omissions
    scores = role_factors(0)[scope.corpus.roles[docs]] * scope.dependency_factors(docs)
    if len(docs) > 1:
        # Files that use or declare the pattern's words whole come before those that only hold them inside others.
        words = {fragment.strip() for template in pattern.templates for fragment in templates.fragments(template)}
        longest = sorted(words, key=lambda word: (-len(word), word))[:_SCORED_WORDS]
        matches = [scoring.gather(scope, QueryTerm(Field.WORD, word, is_name=True)) for word in longest]
        scores = scores * (1 + scoring.rough_scores(scope, matches)[docs])
    hits = []
    for doc in scoring.best(scope.corpus, docs, scores, page.end)[page.offset :]:
        is_utf8 = scope.corpus.kinds.item(doc) == FileKind.TEXT
        excerpts = _excerpts(scope.corpus, doc, pattern, page, budget)
        hits.append(Hit(*scope.corpus.address(doc), is_utf8, excerpts, doc=doc))
    return Results(len(docs), hits, explain(scope, pattern, len(docs)) if explains and is_complete else [], docs)


def _excerpts(corpus: Corpus, doc: int, pattern: Pattern, page: Page, budget: Budget) -> Iterator[Excerpt]:
    """The file is not read until the first one is asked for."""
    if budget.is_spent():
        return
    document = corpus.document(doc)
    excerpts = excerpts_at(document.text, pattern.first_in_each_line(document.text, budget), page.context_lines)
    if pattern.spans_lines:
        excerpts = _joined(excerpts)
    yield from with_enclosing(document, excerpts) if page.context_lines else excerpts


def _joined(excerpts: Iterator[Excerpt]) -> Iterator[Excerpt]:
    """Makes one excerpt of those whose matching lines follow each other."""
    joined: Excerpt = []
    for excerpt in excerpts:
        matching = [line.number for line in joined if line.match]
        number = next(line.number for line in excerpt if line.match)
        if joined and (number > matching[-1] + 1 or len(matching) == _LINES_TOGETHER):
            yield joined
            joined = []
        # Context before a line that follows a match would only repeat what is shown already.
        joined += [line for line in excerpt if line.number >= number or not matching or line.number > matching[-1]]
    if joined:
        yield joined
