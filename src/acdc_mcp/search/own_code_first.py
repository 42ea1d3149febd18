"""How installed packages join an exact or boolean search that did not ask for them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from acdc_mcp.printable import plural
from acdc_mcp.search.results import Results
from acdc_mcp.search.scope import Scope

_MOST_NAMED = 6


def own_code_first(scope: Scope, search: Callable[[Scope], Results]) -> Results:
    """A note counts the packages' files. They are shown, with the standard libraries', only if own code has none."""
    own = search(scope.own)
    joined = (scope.without_standard_libraries if own.total else scope).joined
    if joined is None or not (theirs := search(joined)).total:
        return own
    if not own.total:
        return replace(theirs, notes=["Own code has no match, so these are in installed packages.", *theirs.notes])
    assert theirs.docs is not None
    counts = np.bincount(scope.corpus.name_numbers[theirs.docs])
    numbers = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    named = ", ".join(f"{scope.corpus.names[number]} ({counts[number]})" for number in numbers[:_MOST_NAMED])
    others = f" and {len(numbers) - _MOST_NAMED} more" if numbers[_MOST_NAMED:] else ""
    note = (
        f"Also in {plural(theirs.total, 'file')} of installed packages: {named}{others}. "
        'Name one in `repo`, or all with repo="pkg:".'
    )
    return replace(own, notes=[*own.notes, note])
