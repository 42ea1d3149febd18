"""How installed packages join an exact or boolean search that did not ask for them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from acdc_mcp.printable import plural, some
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
        return replace(theirs, notes=["Own code has no match, so these are in installed packages.", *theirs.notes])
    assert theirs.docs is not None
    counts = np.bincount(scope.corpus.name_numbers[theirs.docs])
    numbers = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    named = some([f"{scope.corpus.names[number]} ({counts[number]})" for number in numbers], 6)
    files = plural(len(theirs.docs), "file")
    note = f'Also in {files} of installed packages: {named}. Name one in `repo`, or all with repo="pkg:".'
    return replace(own, notes=[*own.notes, note])
