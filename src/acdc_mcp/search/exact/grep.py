"""Literal and regex search: every matching file, best first."""

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.exact import templates
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.results import Hit, Page, Results, excerpts_at
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm
from acdc_mcp.search.weights import role_factors

_SCORED_WORDS = 2


def search_exact(scope: Scope, pattern: Pattern, page: Page, budget: Budget) -> Results:
    docs = np.flatnonzero(matching_files(scope, pattern, budget))
    scores = role_factors(0)[scope.corpus.roles[docs]]
    if len(docs) > 1:
        # Files that use or declare the pattern's words whole come before those that only hold them inside others.
        words = {fragment.strip() for template in pattern.templates for fragment in templates.fragments(template)}
        longest = sorted(words, key=lambda word: (-len(word), word))[:_SCORED_WORDS]
        matches = [scoring.gather(scope, QueryTerm(Field.WORD, word, is_name=True)) for word in longest]
        scores = scores * (1 + scoring.rough_scores(scope, matches)[docs])
    hits = []
    for doc in scoring.best(scope.corpus, docs, scores, page.end)[page.offset :]:
        document = scope.corpus.document(doc)
        excerpts = excerpts_at(document.text, pattern.first_in_each_line(document.text), page.context_lines)
        hits.append(Hit(*scope.corpus.address(doc), document.kind is FileKind.TEXT, excerpts))
    return Results(len(docs), hits)
