"""Ranked search: a quick pass over every file, then a careful one over the best."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis
from acdc_mcp.index.corpus import DocMask, Docs
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.roles import Role
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.notes.search import QuotesMustOccur
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.npm_builds import builds_of_one_module
from acdc_mcp.search.ranked import signals
from acdc_mcp.search.ranked.candidates import Candidates
from acdc_mcp.search.ranked.messages import emitters, prose_words
from acdc_mcp.search.ranked.passages import best_excerpts
from acdc_mcp.search.ranked.pins import Pin, with_frames
from acdc_mcp.search.ranked.query import Query, parse_query, parse_report, roles_asked_for
from acdc_mcp.search.ranked.spelling import lacking_words, respell
from acdc_mcp.search.ranked.standard_libraries import needs_standard_libraries
from acdc_mcp.search.ranked.verbatim import holding_verbatim
from acdc_mcp.search.results import Hit, Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, Scores, TermMatches
from acdc_mcp.search.tracebacks.frames import read_traceback
from acdc_mcp.search.tracebacks.locating import locate
from acdc_mcp.search.weights import FACTORS, REPORTS, WEIGHTS, role_factors

_CANDIDATES = 50
"""It does not depend on the page, so that paging skips and repeats nothing."""
_LEAST = 1e-6
"""What a file scores without any term, so that roles still order such files."""
_NO_PINS: Mapping[int, Pin] = {}
_LEADING_HITS = 3
_EXCERPTS_OF_A_LEADER = 3
_HITS_AFTER_FRAMES = 2
"""By default, this many files that hold a traceback's words follow its frames, if no line printed its message."""


def search_ranked(scope: Scope, text: str, page: Page, budget: Budget) -> Results:
    distinct = scope.without_duplicates
    traceback = read_traceback(text)
    frames = locate(distinct, traceback.frames, budget)
    rest = distinct.without_standard_libraries
    if frames.lines_by_doc:
        is_rest_enough = rest.is_selected[list(frames.lines_by_doc)].all()
        found = _search_traceback(rest if is_rest_enough else distinct, traceback.message, frames.lines_by_doc, page)
    elif rest is distinct or needs_standard_libraries(rest, parse_query(text, partial(_is_a_name, rest))):
        found = _search_words(distinct, text, page, budget)
    else:
        found = _search_words(rest, text, page, budget)
    if distinct is not scope:
        found = replace(found, hits=[replace(hit, also_in=scope.duplicates.others(hit.doc)) for hit in found.hits])
    return replace(found, notes=[*frames.notes, *found.notes])


def _search_traceback(scope: Scope, message: str, lines_by_doc: Mapping[int, list[int]], page: Page) -> Results:
    """The frames' own words would raise every file with a function of the same name, so only the rest is searched."""
    query = parse_report(message)
    printers = {} if _is_prose(query) else emitters(scope, message)
    pins = with_frames(scope, printers, lines_by_doc)
    if not page.is_limit_given and not page.offset and not _is_prose(query):
        page = replace(page, limit=min(page.limit, len(pins) + (0 if printers else _HITS_AFTER_FRAMES)))
    return _search_pinned(scope, query, pins, page)


def _search_pinned(scope: Scope, query: Query, pins: Mapping[int, Pin], page: Page) -> Results:
    matches = [scoring.gather(scope, term) for term in query.terms]
    is_match = _is_eligible(scope, query, matches)
    is_match[list(pins)] = True
    docs = np.flatnonzero(is_match)
    return Results(len(docs), rank(scope, query, matches, docs, page, pins))


def _search_words(scope: Scope, text: str, page: Page, budget: Budget) -> Results:
    query = parse_query(text, partial(_is_a_name, scope))
    pins = {} if query.name or query.is_all_quoted else emitters(scope, query.text)
    if pins and _is_prose(query):
        pins = {doc: pin._replace(value=pin.value * REPORTS["pinned"]) for doc, pin in pins.items()}
    if query.is_long or pins:  # any quotes in it are a message's own, and need not occur
        return _search_pinned(scope, replace(query, required=()), pins, page)
    if query.required:
        return _search_quoted(scope, query, page, budget)
    matches, docs = _match(scope, query)
    # Punctuation, or the inside of a word, is in no term, yet files may hold it.
    if not len(docs):
        found = search_exact(scope, literal_pattern(query.text), page, budget, explains=False)
        if found.total:
            return found
    respelled, notes = respell(scope, query, matches)
    if notes:
        query = parse_query(respelled, partial(_is_a_name, scope))
        matches, docs = _match(scope, query)
    hits = rank(scope, query, matches, docs, page)
    return Results(len(docs), hits, [*notes, *lacking_words(query, matches, [hit.doc for hit in hits])])


def _is_prose(query: Query) -> bool:
    """Whether it is a report that a person wrote. The messages that it quotes are then only hints."""
    return query.is_long and prose_words(query.text) >= REPORTS["prose_words"]


def _is_a_name(scope: Scope, word: bytes, is_terse: bool) -> bool:
    """Whether a stop word is a name here, as `once` is in Go. In a sentence, a file must be named for it too."""
    packed = scoring.gather(scope, QueryTerm(Field.WORD, word.lower())).packed
    is_declared = packed & int(Mark.TYPE | Mark.FUNCTION) != 0
    return bool((is_declared & (is_terse | (packed & int(Mark.FILE_NAME) != 0))).any())


def _search_quoted(scope: Scope, query: Query, page: Page, budget: Budget) -> Results:
    """The quoted texts alone decide which files match. Other words only order them."""
    first, *others = map(literal_pattern, query.required)
    holding = scope
    for pattern in others:
        holding = replace(scope, is_selected=matching_files(holding, pattern, budget))
    if query.is_all_quoted:
        found = search_exact(holding, first, page, budget, explains=False)
    else:
        docs = np.flatnonzero(matching_files(holding, first, budget))
        matches = [scoring.gather(scope, term) for term in query.terms]
        found = Results(len(docs), rank(scope, query, matches, docs, page))
    return found if found.total else Results(0, [], [QuotesMustOccur()])


def rank(
    scope: Scope,
    query: Query,
    matches: Sequence[TermMatches],
    docs: Docs,
    page: Page,
    pins: Mapping[int, Pin] = _NO_PINS,
) -> list[Hit]:
    """One page of these files, best first."""
    if not len(docs) or not page.limit:
        return []
    # A boolean query may have no words to score by. A term that occurs nowhere then ranks by role and name alone.
    matches = matches or [scoring.gather(scope, QueryTerm(Field.WORD, b" "))]
    asked_for = query.roles | roles_asked_for(" ".join(item for item in scope.filters if not item.startswith("!")))
    factors = role_factors(asked_for)
    if query.is_long:  # a header is source too
        factors = factors * role_factors(asked_for | Role.HEADER) ** (REPORTS["role_power"] - 1)
    ordered, verbatim = _first_pass(scope, query, matches, docs, factors, page.end, pins)
    signals_by_doc = _second_pass(
        Candidates(scope, query, matches, ordered[:_CANDIDATES], verbatim, pins), factors, asked_for
    )
    shown = [*signals_by_doc, *ordered[_CANDIDATES:].tolist()][page.offset : page.end]
    leaders = 0 if any(pin.rank is not None for pin in pins.values()) else _LEADING_HITS
    counts = [_EXCERPTS_OF_A_LEADER if rank < leaders else 1 for rank in range(page.offset, page.end)]
    on_page = Candidates(scope, query, matches, np.array(shown, np.intp), verbatim, pins)
    excerpts = best_excerpts(on_page, counts, page.context_lines) if page.text_bytes else repeat([])
    corpus = scope.corpus
    return [
        Hit(*corpus.address(doc), corpus.kinds.item(doc) == FileKind.TEXT, its, signals_by_doc.get(doc, {}), doc)
        for doc, its in zip(shown, excerpts, strict=False)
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
    scope: Scope,
    query: Query,
    matches: Sequence[TermMatches],
    docs: Docs,
    factors: Scores,
    count: int,
    pins: Mapping[int, Pin],
) -> tuple[Docs, dict[int, float]]:
    """The files for the second pass, and after them as many as the page needs. Also those that hold the query."""
    corpus = scope.corpus
    rough = (scoring.rough_scores(scope, matches).take(docs) + _LEAST) * factors.take(corpus.roles.take(docs))
    rough *= signals.other_repo(scope, query, docs)
    verbatim = holding_verbatim(scope, query, matches, docs, rough)
    if verbatim:
        rough[docs.searchsorted(list(verbatim))] += rough.max() * np.array(list(verbatim.values()))
    if pins:
        rough[docs.searchsorted(list(pins))] += rough.max()
    return np.array(scoring.best(corpus, docs, rough, max(count, _CANDIDATES)), np.intp), verbatim


def _second_pass(candidates: Candidates, factors: Scores, asked_for: int) -> dict[int, dict[str, float]]:
    """The files, best first, each with its signals, its factors and its score."""
    corpus = candidates.scope.corpus
    added = {signal.__name__: WEIGHTS[signal.__name__] * signal(candidates) for signal in signals.SIGNALS}
    role = factors[corpus.roles[candidates.docs]] * signals.no_program(candidates)
    role[signals.outside_main(candidates, asked_for)] *= FACTORS["outside_main"]
    superseded = np.where(signals.superseded(candidates), FACTORS["superseded"], 1)
    other_repo = signals.other_repo(candidates.scope, candidates.query, candidates.docs)
    # A pin has weighed its file's role already.
    score = (sum(added.values()) - added["pinned"]) * role * superseded * other_repo + added["pinned"]
    by_score = np.argsort(-score, kind="stable")
    copy = np.full(len(role), FACTORS["copy"])
    copy[by_score[np.unique(corpus.checksums[candidates.docs[by_score]], return_index=True)[1]]] = 1
    copy *= _build_factors(candidates, score)
    score *= copy
    columns = {**added, "role": role, "superseded": superseded, "other_repo": other_repo, "copy": copy, "score": score}
    rows = np.array(list(columns.values())).T.tolist()
    order = np.argsort(-score, kind="stable").tolist()
    if ranks := {doc: pin.rank for doc, pin in candidates.pins.items() if pin.rank is not None}:
        order.sort(key=lambda place: ranks.get(candidates.docs.item(place), len(ranks)))
    return {candidates.docs.item(place): dict(zip(columns, rows[place], strict=True)) for place in order}


def _build_factors(candidates: Candidates, scores: Scores) -> Scores:
    """Of an npm module's builds, the imported one takes the best score among them, and the others sink."""
    docs, factors = candidates.docs.tolist(), np.ones(len(scores))
    unpinned = [doc for doc in docs if doc not in candidates.pins]
    for shown, group in builds_of_one_module(candidates.scope.corpus, unpinned, typed=bool(candidates.query.name)):
        places = list(map(docs.index, group))
        factors[places] = FACTORS["other_build"]
        factors[docs.index(shown)] = scores[places].max() / max(scores[docs.index(shown)], _LEAST)
    return factors
