"""Boolean search: Whoosh's searcher decides which files match, and ranking orders them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from whoosh import query

from acdc_mcp.budget import Budget
from acdc_mcp.search import scoring
from acdc_mcp.search.boolean.expression import operands, parse_boolean
from acdc_mcp.search.boolean.matching import AllBut, AnyOf, files_matching
from acdc_mcp.search.boolean.operands import Operand, read_operand
from acdc_mcp.search.ranked.query import Query, distinct
from acdc_mcp.search.ranked.ranker import rank
from acdc_mcp.search.results import Page, Results
from acdc_mcp.search.scope import Scope

_MOST_RANKING_TERMS = 128


def search_boolean(text: str, budget: Budget, scope: Scope, page: Page) -> Results:
    tree = parse_boolean(text)
    by_text = {typed: read_operand(scope, typed, budget) for typed in dict(operands(tree))}
    if budget.is_spent():
        note = "A boolean query that is cut short could show files that it should leave out, so none is shown."
        return Results(0, [], [note], np.zeros(0, np.intp))
    docs = files_matching(scope, _resolved(tree, by_text))
    wanted = [by_text[typed] for typed in dict(each for each in operands(tree) if each[1])]
    terms = distinct(term for each in wanted for term in each.terms)[:_MOST_RANKING_TERMS]
    matches = [each for operand in wanted for each in operand.matches]
    matches += [scoring.gather(scope, term) for term in terms]
    phrases = tuple(each.phrase for each in wanted if each.phrase)
    asked = Query("", tuple(each.term for each in matches), required=phrases)
    notes = list(dict.fromkeys(each.note for each in by_text.values() if each.note))
    return Results(len(docs), rank(scope, asked, matches, docs, page), notes, docs)


def _resolved(tree: Any, by_text: Mapping[str, Operand]) -> Any:
    """The tree with a query over the index in place of each operand."""
    if isinstance(tree, query.Term):
        return by_text[tree.text].query
    children = [_resolved(child, by_text) for child in tree.children()]
    if isinstance(tree, query.Not):
        return AllBut(children[0])
    return AnyOf(children) if isinstance(tree, query.Or) else query.And(children)
