"""Orders the matching files: a quick pass over all of them, then a careful one over the best."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.roles import Role
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.search import scoring
from acdc_mcp.search.npm_builds import builds_of_one_module
from acdc_mcp.search.ranked import signals
from acdc_mcp.search.ranked.candidates import Candidates
from acdc_mcp.search.ranked.passages import best_excerpts
from acdc_mcp.search.ranked.pins import Pin
from acdc_mcp.search.ranked.query import Query, roles_asked_for
from acdc_mcp.search.ranked.verbatim import holding_verbatim
from acdc_mcp.search.results import Hit, Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.scoring import QueryTerm, Scores, TermMatches
from acdc_mcp.search.weights import FACTORS, REPORTS, WEIGHTS, role_factors

_CANDIDATES = 50
"""How many files get the second pass. It does not depend on the page, so that paging skips and repeats nothing."""
_LEAST = 1e-6
"""What a file scores without any term, so that roles still order such files."""
_NO_PINS: Mapping[int, Pin] = {}
_LEADING_HITS = 3
_EXCERPTS_OF_A_LEADER = 3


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
    unpinned = (sum(added.values()) - added["pinned"]) * role * superseded
    other_repo = other_repo * signals.behind_own_key(candidates, unpinned * other_repo)
    score = unpinned * other_repo + added["pinned"]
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
