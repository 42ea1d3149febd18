"""Ranked search: tells what kind of query it is, and which files match it. `ranker` then orders them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis
from acdc_mcp.index.corpus import DocMask, Docs
from acdc_mcp.index.postings import Mark
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.grep import search_exact
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.ranked.messages import emitters, prose_words
from acdc_mcp.search.ranked.pins import Pin, with_frames
from acdc_mcp.search.ranked.query import Query, parse_query, parse_report
from acdc_mcp.search.ranked.ranker import rank
from acdc_mcp.search.ranked.spelling import lacking_words, respell
from acdc_mcp.search.ranked.standard_libraries import needs_standard_libraries
from acdc_mcp.search.results import Page, Results
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, TermMatches
from acdc_mcp.search.tracebacks.frames import read_traceback
from acdc_mcp.search.tracebacks.locating import locate
from acdc_mcp.search.weights import REPORTS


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
    if page.is_limit_given or _is_prose(query):
        return _search_pinned(scope, query, pins, page)
    matches = [scoring.gather(scope, term) for term in query.terms]
    return Results(len(pins), rank(scope, query, matches, np.array(sorted(pins)), page, pins))


def _search_pinned(scope: Scope, query: Query, pins: Mapping[int, Pin], page: Page) -> Results:
    matches = [scoring.gather(scope, term) for term in query.terms]
    is_match = _is_eligible(scope, query, matches)
    is_match[list(pins)] = True
    docs = np.flatnonzero(is_match)
    return Results(len(docs), rank(scope, query, matches, docs, page, pins), docs=docs)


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
    return Results(len(docs), hits, [*notes, *lacking_words(query, matches, [hit.doc for hit in hits])], docs)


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
        found = Results(len(docs), rank(scope, query, matches, docs, page), docs=docs)
    note = "Quoted text must occur as it stands. Without the quotes, its words are searched."
    return found if found.total else Results(0, [], [note])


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
