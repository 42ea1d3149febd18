"""Literal and regex search: every matching file, best first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus, Docs
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.misreadings import explain
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.exact.scanning import count_lines, matching_zones
from acdc_mcp.search.excerpts import excerpts_at, with_excerpts
from acdc_mcp.search.results import Excerpt, Hit, Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm

_SCORED_WORDS = 2
_SECONDS_FOR_LINES = 3
"""Kept back from the search for files, so that one which runs out of time can still show what it found."""
_LINES_TOGETHER = 8
"""Of a match across lines, this many are shown or left out as one."""


def search_exact(scope: Scope, pattern: Pattern, page: Page, budget: Budget, *, explains: bool = True) -> Results:
    """With `explains`, a note tells why a pattern that was likely meant otherwise found nothing."""
    omissions = len(budget.omissions)
    budget.extend(-_SECONDS_FOR_LINES)
    matches = matching_zones(scope, pattern, budget)
    is_match = matches.zones != 0
    if scope.corpus.is_unread is not None:
        is_match |= scope.corpus.is_unread & scope.mask
    docs = np.flatnonzero(is_match)
    budget.extend(_SECONDS_FOR_LINES)
    is_complete = len(budget.omissions) == omissions
    shown = _best_first(scope, pattern, docs, page.end)[page.offset :] if page.limit else []
    corpus = scope.corpus
    hits = [Hit(*corpus.address(doc), corpus.kinds.item(doc) == FileKind.TEXT, [], doc=doc) for doc in shown]
    hits = with_excerpts(hits, [_excerpts(corpus, doc, pattern, page, budget) for doc in shown], page)
    is_all_here = is_complete and scope.external is None
    lines = count_lines(corpus, matches, docs, pattern, budget) if is_all_here and page.limit else None
    notes = explain(scope, pattern, len(docs)) if explains and is_complete else []
    return Results(len(docs), hits, notes, docs, lines)


def _best_first(scope: Scope, pattern: Pattern, docs: Docs, count: int) -> list[int]:
    """Files that use or declare the pattern's words whole come before those that only hold them inside others."""
    scores: scoring.Scores = scope.role_factors(0, docs) * scope.dependency_factors(docs)
    if len(docs) > 1:
        words = {fragment.strip() for template in pattern.templates for fragment in templates.fragments(template)}
        longest = sorted(words, key=lambda word: (-len(word), word))[:_SCORED_WORDS]
        matches = [scoring.gather(scope, QueryTerm(Field.WORD, word, is_name=True)) for word in longest]
        matches = [replace(each, docs=docs, packed=each.of(docs)) for each in matches if len(each.docs)]
        scores = scores * (1 + scoring.rough_scores(scope, matches)[docs])
    return scoring.best(scope.corpus, docs, scores, count)


def _excerpts(corpus: Corpus, doc: int, pattern: Pattern, page: Page, budget: Budget) -> Iterator[Excerpt]:
    if budget.is_spent():
        return
    document = corpus.document(doc)
    matches = pattern.first_in_each_line(document.text, budget)
    excerpts = excerpts_at(document, matches, page.context_lines, with_enclosing=page.context_lines > 0)
    yield from _joined(excerpts) if pattern.spans_lines else excerpts


def _joined(excerpts: Iterator[Excerpt]) -> Iterator[Excerpt]:
    """Makes one excerpt of those whose matching lines follow each other."""
    joined: Excerpt = []
    for excerpt in excerpts:
        matching = [line.number for line in joined if line.match]
        number = next(line.number for line in excerpt if line.match)
        if joined and (number > matching[-1] + 1 or len(matching) == _LINES_TOGETHER):
            yield joined
            joined = []
        # What is before a line that follows a match, its enclosing line included, is shown already.
        joined += [line for line in excerpt if line.number >= number] if joined else excerpt
    if joined:
        yield joined
