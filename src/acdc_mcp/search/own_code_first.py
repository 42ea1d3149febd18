"""How installed packages join an exact or boolean search that did not ask for them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from acdc_mcp.notes.search import AlsoInPackages, OnlyInPackages
from acdc_mcp.search.results import Page, Results
from acdc_mcp.search.scope import Scope

_ONLY_COUNT = Page(limit=0, text_bytes=0)


def own_code_first(scope: Scope, page: Page, search: Callable[[Scope, Page], Results]) -> Results:
    """A note counts the packages' files. They are shown, with the standard libraries', only if own code has none."""
    own = search(scope.own, page)
    joined = (scope.without_standard_libraries if own.total else scope).joined
    if joined is None or not (theirs := search(joined, _ONLY_COUNT if own.total else page)).total:
        return own
    if not own.total:
        return replace(theirs, notes=[OnlyInPackages(), *theirs.notes])
    assert theirs.docs is not None
    counts = np.bincount(scope.corpus.name_numbers[theirs.docs])
    numbers = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    note = AlsoInPackages(tuple((str(scope.corpus.names[number]), counts.item(number)) for number in numbers))
    return replace(own, notes=[*own.notes, note])
