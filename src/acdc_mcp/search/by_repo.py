"""Turns a search for files into one for repositories: the best file of each, with how many match there."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.search.results import Hit, Page, Results
from acdc_mcp.search.scope import Scope

Search = Callable[[Scope, Page], Results]
_LEADERS = 200
"""Repositories come in the order of their best files among this many. The others follow by their counts."""


def search_by_repo(scope: Scope, page: Page, search: Search, budget: Budget) -> tuple[Results, int]:
    """Also returns the number of matching files."""
    corpus, every = scope.corpus, search(scope, Page(limit=_LEADERS, text_bytes=0))
    if every.docs is None:
        return every, 0
    counts = np.bincount(corpus.name_numbers[every.docs], minlength=len(corpus.names))
    largest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    numbers = list(dict.fromkeys([*(corpus.name_numbers.item(hit.doc) for hit in every.hits), *largest]))
    hits: list[Hit] = []
    for number in numbers[page.offset : page.end]:
        if budget.is_spent():
            break
        is_inside = np.zeros(len(corpus), np.bool_)
        is_inside[every.docs[corpus.name_numbers[every.docs] == number]] = True
        inside = replace(scope, is_selected=is_inside, is_joined=None)
        for hit in search(inside, replace(page, offset=0, limit=1, is_limit_given=True)).hits:
            hits.append(replace(hit, excerpts=hit.excerpts[:1], more_from=None, files=counts.item(number)))
    return Results(len(numbers), hits, every.notes), every.total
