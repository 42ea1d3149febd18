"""Ranked search: a quick pass over every file, then a careful one over the best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import DocMask, Docs
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.accents import pattern_for
from acdc_mcp.search.enclosing import with_enclosing
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.ranked import signals
from acdc_mcp.search.ranked.candidates import Candidates
from acdc_mcp.search.ranked.passages import best_excerpts
from acdc_mcp.search.ranked.query import Query, parse_query, roles_asked_for
from acdc_mcp.search.ranked.spelling import respell
from acdc_mcp.search.ranked.verbatim import holding_verbatim
from acdc_mcp.search.results import Excerpt, Hit, Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, Scores, TermMatches
from acdc_mcp.search.weights import FACTORS, WEIGHTS, role_factors

_CANDIDATES = 50
"""It does not depend on the page, so that paging skips and repeats nothing."""
_LEAST = 1e-6
"""What a file scores without any term, so that roles still order such files."""
_LEADING_HITS = 3
_EXCERPTS_OF_A_LEADER = 3
_QUOTES_NOTE = "Quoted text must occur as it stands. Without the quotes, its words are searched."


def search_ranked(scope: Scope, text: str, page: Page, budget: Budget) -> Results:
    if not scope.twins.is_repeat.any():
        return _search(scope, text, page, budget)
    found = _search(scope.without_twins, text, page, budget)
    return replace(found, hits=[replace(hit, also_in=scope.twins.others(hit.doc)) for hit in found.hits])


def _search(scope: Scope, text: str, page: Page, budget: Budget) -> Results:
    query = parse_query(text)
    if query.required:
        return _search_quoted(scope, query, page, budget)
    matches, docs = _match(scope, query)
    notes: list[str] = []
    if not query.is_long:
        # Punctuation, or the inside of a word, is in no term, yet files may hold it.
        if (
            not len(docs)
            and (found := search_exact(scope, pattern_for(query.text), page, budget, explains=False)).total
        ):
            return found
        respelled, notes = respell(scope, query, matches)
        if notes:
            query = parse_query(respelled)
            matches, docs = _match(scope, query)
    return Results(len(docs), rank(scope, query, matches, docs, page), notes)


def _search_quoted(scope: Scope, query: Query, page: Page, budget: Budget) -> Results:
    """The quoted texts alone decide which files match. Other words only order them."""
    first, *others = map(pattern_for, query.required)
    holding = scope
    for pattern in others:
        holding = replace(scope, is_selected=matching_files(holding, pattern, budget))
    if query.is_all_quoted:
        found = search_exact(holding, first, page, budget, explains=False)
    else:
        docs = np.flatnonzero(matching_files(holding, first, budget))
        matches = [scoring.gather(scope, term) for term in query.terms]
        found = Results(len(docs), rank(scope, query, matches, docs, page))
    return found if found.total else Results(0, [], [_QUOTES_NOTE])


def rank(scope: Scope, query: Query, matches: Sequence[TermMatches], docs: Docs, page: Page) -> list[Hit]:
    """One page of these files, best first."""
    if not len(docs):
        return []
    # A boolean query may have no words to score by. A term that occurs nowhere then ranks by role and name alone.
    matches = matches or [scoring.gather(scope, QueryTerm(Field.WORD, b" "))]
    factors = role_factors(query.roles | roles_asked_for(scope.filter_text))
    candidates, rest = _first_pass(scope, query, matches, docs, factors, page.end)
    ranked = [(candidates, place, values) for place, values in _second_pass(candidates, factors)]
    ranked += [(rest, place, {}) for place in range(len(rest.docs))]
    return [
        _hit(*entry, _EXCERPTS_OF_A_LEADER if number < _LEADING_HITS else 1, page.context_lines)
        for number, entry in enumerate(ranked[page.offset : page.end], page.offset)
    ]


def _match(scope: Scope, query: Query) -> tuple[list[TermMatches], Docs]:
    matches = [scoring.gather(scope, term) for term in query.terms]
    return matches, np.flatnonzero(_is_eligible(scope, query, matches))


def _is_eligible(scope: Scope, query: Query, matches: Sequence[TermMatches]) -> DocMask:
    """Any term makes a match, except that a lone identifier must be there whole or with all of its parts."""
    is_eligible = np.zeros(len(scope.corpus), np.bool_)
    parts = set(analysis.stems(query.name)) if query.name == query.text.encode() else set()
    parts_held = np.zeros(len(scope.corpus), np.uint8)
    for each in matches:
        if each.term.field is Field.STEM and each.term.text in parts:
            parts_held[each.docs] += 1
        elif len(parts) <= max(1, len(each.term.stands_for)) or each.term.field is Field.WORD:
            is_eligible[each.docs] = True
    has_all_parts = parts and all(map(analysis.stems_of_part, analysis.parts(query.name)))
    return is_eligible | (parts_held == len(parts)) if has_all_parts else is_eligible


def _first_pass(
    scope: Scope, query: Query, matches: Sequence[TermMatches], docs: Docs, factors: Scores, count: int
) -> tuple[Candidates, Candidates]:
    """The files for the second pass, and after them as many as the page needs."""
    corpus = scope.corpus
    rough = (scoring.rough_scores(scope, matches).take(docs) + _LEAST) * factors.take(corpus.roles.take(docs))
    rough *= np.where(signals.other_repo(scope, query, docs), FACTORS["other_repo"], 1)
    verbatim = holding_verbatim(scope, query, matches, docs, rough)
    rough[docs.searchsorted(list(verbatim))] += rough.max() * np.array(list(verbatim.values()))
    ordered = np.array(scoring.best(corpus, docs, rough, max(count, _CANDIDATES)), np.intp)
    return Candidates(scope, query, matches, ordered[:_CANDIDATES], verbatim), Candidates(
        scope, query, matches, ordered[_CANDIDATES:]
    )


def _second_pass(candidates: Candidates, factors: Scores) -> list[tuple[int, dict[str, float]]]:
    """The candidates' places, best first, each with its signals, its factors and its score."""
    corpus = candidates.scope.corpus
    added = {signal.__name__: WEIGHTS[signal.__name__] * signal(candidates) for signal in signals.SIGNALS}
    role = factors[corpus.roles[candidates.docs]]
    superseded = np.where(signals.superseded(candidates), FACTORS["superseded"], 1)
    other_repo = np.where(
        signals.other_repo(candidates.scope, candidates.query, candidates.docs), FACTORS["other_repo"], 1
    )
    score = sum(added.values()) * role * superseded * other_repo
    by_score = np.argsort(-score, kind="stable")
    copy = np.full(len(role), FACTORS["copy"])
    copy[by_score[np.unique(corpus.checksums[candidates.docs[by_score]], return_index=True)[1]]] = 1
    score *= copy
    columns = {**added, "role": role, "superseded": superseded, "other_repo": other_repo, "copy": copy, "score": score}
    rows = np.array(list(columns.values())).T.tolist()
    order = np.argsort(-score, kind="stable").tolist()
    return [(place, dict(zip(columns, rows[place], strict=True))) for place in order]


def _hit(candidates: Candidates, place: int, values: dict[str, float], most_excerpts: int, context_lines: int) -> Hit:
    corpus, doc = candidates.scope.corpus, candidates.docs.item(place)
    excerpts = _excerpts(candidates, place, most_excerpts, context_lines)
    return Hit(*corpus.address(doc), corpus.kinds.item(doc) == FileKind.TEXT, excerpts, values, doc)


def _excerpts(candidates: Candidates, place: int, most: int, context_lines: int) -> Iterator[Excerpt]:
    """Nothing is read until the first excerpt is asked for."""
    query, doc, reading = candidates.query, candidates.docs.item(place), candidates.reading(place)
    name = query.name if candidates.packed[0, place] & postings.DECLARED else b""
    phrases = (query.text,) if doc in candidates.verbatim else query.required or query.phrases
    yield from with_enclosing(reading.document, best_excerpts(reading, name, phrases, most, context_lines))
