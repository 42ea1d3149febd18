"""Ranked search: a quick pass over every file, then a careful one over the best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acdc_mcp.index import analysis, postings
from acdc_mcp.index.corpus import DocMask, Docs
from acdc_mcp.index.documents import Content
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.printable import quoted
from acdc_mcp.search import scoring
from acdc_mcp.search.deadline import Deadline
from acdc_mcp.search.exact import search_exact
from acdc_mcp.search.passages import best_excerpts
from acdc_mcp.search.pattern import literal_pattern
from acdc_mcp.search.pool import Pool
from acdc_mcp.search.query import Query, parse_query, roles_asked_for
from acdc_mcp.search.results import Hit, Page, Results
from acdc_mcp.search.scanning import matching_files
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import Evidence, Scores
from acdc_mcp.search.signals import SIGNALS
from acdc_mcp.search.spelling import near_words
from acdc_mcp.search.weights import WEIGHTS, Weights, role_factors

_POOL = 50
"""It does not depend on the page, so that paging skips and repeats nothing."""
_VERBATIM_BYTES = 2 << 20
_VERBATIM_FILES = 500
_MOST_RESPELLED = 2


@dataclass(frozen=True)
class Ranking:
    total: int
    docs: list[int]
    signals: dict[int, dict[str, float]]
    verbatim: set[int]


def search_ranked(scope: Scope, text: str, page: Page, deadline: Deadline, weights: Weights = WEIGHTS) -> Results:
    query = parse_query(text)
    evidence = [scoring.gather(scope, term) for term in query.terms]
    notes: list[str] = []
    if not query.is_long and not _is_eligible(scope, query, evidence).any():
        # Punctuation, or the inside of a word, is in no term, yet files may hold it.
        as_typed = query.phrases[0] if query.phrases and query.text[1:-1] == query.phrases[0] else query.text
        if (found := search_exact(scope, literal_pattern(as_typed), page, deadline)).total:
            return found
    if not query.is_long and not query.phrases and (respelled := _respell(scope, query, evidence, notes)):
        query = parse_query(respelled)
        evidence = [scoring.gather(scope, term) for term in query.terms]
    ranking = rank(scope, query, evidence, page.end, deadline, weights)
    docs = ranking.docs[page.offset :]
    packed = Pool(scope, query, evidence, np.array(docs, np.intp), ()).packed
    hits = []
    for place, doc in enumerate(docs):
        document = scope.corpus.document(doc)
        shown = (query.text,) if doc in ranking.verbatim else query.phrases
        is_leading = page.offset + place < 3
        excerpts = best_excerpts(document, query, evidence, packed[:, place], shown, page.context_lines, is_leading)
        hits.append(
            Hit(*scope.corpus.address(doc), document.content is Content.TEXT, excerpts, ranking.signals.get(doc, {}))
        )
    return Results(ranking.total, hits, notes)


def rank(
    scope: Scope, query: Query, evidence: Sequence[Evidence], count: int, deadline: Deadline, weights: Weights
) -> Ranking:
    corpus = scope.corpus
    is_eligible = _is_eligible(scope, query, evidence)
    for phrase in () if query.is_long else query.phrases:
        is_eligible &= matching_files(scope, literal_pattern(phrase), deadline)
    docs = np.flatnonzero(is_eligible)
    if not len(docs):
        return Ranking(0, [], {}, set())
    factors = role_factors(query.roles | roles_asked_for(scope.filter_text))
    rough = scoring.rough_scores(scope, evidence, weights)[docs] * factors.take(corpus.roles[docs])
    verbatim = _holding_verbatim(scope, query, evidence, docs, rough)
    if verbatim:
        rough[docs.searchsorted(sorted(verbatim))] += rough.max() / 2
    ordered = scoring.best(corpus, docs, rough, max(count, _POOL))
    pool = Pool(scope, query, evidence, np.array(ordered[:_POOL], np.intp), verbatim)
    signals = _weigh(pool, factors, weights)
    reordered = sorted(signals, key=lambda doc: -signals[doc]["score"])
    return Ranking(len(docs), (reordered + ordered[_POOL:])[:count], signals, verbatim)


def _weigh(pool: Pool, factors: Scores, weights: Weights) -> dict[int, dict[str, float]]:
    """For each file of the pool: what each signal adds, what the sum is multiplied by, and the score."""
    corpus = pool.scope.corpus
    columns = {signal.__name__: weights[signal.__name__] * signal(pool) for signal in SIGNALS}
    role = factors[corpus.roles[pool.docs]]
    score = np.sum(list(columns.values()), axis=0) * role
    by_score = np.argsort(-score, kind="stable")
    copy = np.full(len(score), weights["copy"])
    copy[by_score[np.unique(corpus.checksums[pool.docs[by_score]], return_index=True)[1]]] = 1
    columns |= {"role": role, "copy": copy, "score": score * copy}
    rows = np.array(list(columns.values())).T.tolist()
    return {doc: dict(zip(columns, row, strict=True)) for doc, row in zip(pool.docs.tolist(), rows, strict=True)}


def _is_eligible(scope: Scope, query: Query, evidence: Sequence[Evidence]) -> DocMask:
    """Any term makes a match, except that a lone identifier must be there whole or with all of its parts."""
    is_eligible = np.zeros(len(scope.corpus), np.bool_)
    parts = set(analysis.stems(query.name)) if query.name == query.text.encode() else set()
    parts_held = np.zeros(len(scope.corpus), np.uint8)
    for each in evidence:
        if each.term.field is Field.STEM and each.term.text in parts:
            parts_held[each.docs] += 1
        elif len(parts) <= max(1, len(each.term.stands_for)) or each.term.field is Field.WORD:
            is_eligible[each.docs] = True
    has_all_parts = parts and all(map(analysis.stems_of_part, analysis.parts(query.name)))
    return is_eligible | (parts_held == len(parts)) if has_all_parts else is_eligible


def _holding_verbatim(scope: Scope, query: Query, evidence: Sequence[Evidence], docs: Docs, rough: Scores) -> set[int]:
    """Reads the zones that hold all of the query's terms, best files first, until a budget is spent."""
    if query.is_long or query.name == query.text.encode():
        return set()
    zones = np.full(len(scope.corpus), postings.ALL_ZONES, np.uint8)
    for each in evidence:
        if not each.term.stands_for:
            held = np.zeros_like(zones)
            held[each.docs] = postings.zones(each.packed)
            zones &= held
    is_candidate = zones[docs] != 0
    wanted, found, budget = query.text.encode().lower(), set(), _VERBATIM_BYTES
    for doc in scoring.best(scope.corpus, docs[is_candidate], rough[is_candidate], _VERBATIM_FILES):
        shard, local = scope.corpus.locate(doc)
        for start, end in shard.segment.zone_spans(local, zones.item(doc)):
            budget -= end - start
            if wanted in shard.segment.file[start:end].lower():
                found.add(doc)
                break
        if budget < 0 or len(found) == _POOL:
            break
    return found


def _respell(scope: Scope, query: Query, evidence: Sequence[Evidence], notes: list[str]) -> str:
    """The query with a near word for each that occurs nowhere, or nothing if there is no such word."""
    found = {each.term.text for each in evidence if len(each.docs)}
    found.update(stem for each in evidence if len(each.docs) for stem in each.term.stands_for)
    words = dict.fromkeys(re.findall(r"\b[A-Za-z_]{5,}\b", query.text))
    asked = {each.term.text for each in evidence}
    unknown = [word for word in words if (asked - found).intersection(analysis.stems(word.encode()))]
    text = query.text
    for word in unknown[:_MOST_RESPELLED]:
        if near := near_words(scope, word.encode(), edits=1):
            other = near[0].term.text.decode()
            text = re.sub(rf"\b{word}\b", other, text)
            notes.append(f"{quoted(word)} occurs nowhere, so {quoted(other)} was searched in its place.")
    return text if notes else ""
