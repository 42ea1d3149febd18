"""Notes on the files of a scope that no search can see."""

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.documents import FileKind
from acdc_mcp.printable import plural
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax.languages import DATA, PROSE, language_of

_MOST_NAMED = 2


def note_skipped(
    scope: Scope, budget: Budget, *, has_hits: bool, has_read_large_files: bool = False, only_code: bool = False
) -> None:
    """Packages that only join in are full of large bundles, so theirs count only where nothing was found."""
    if not has_hits:
        budget.found_nothing()
        _note_why_nothing(scope, budget)
    scope = scope.own if has_hits else scope
    large = [path for path in scope.large_texts if not only_code or _is_code(path)]
    if large and not has_read_large_files:
        is_raised = scope.size_limit < scope.corpus.max_file_size
        budget.omit(
            f"{plural(len(large), 'file')} skipped as too large (over {scope.size_limit} bytes) and not searched: "
            f'{_some(large)}. search_code with mode="literal" and large_files=true reads them.'
            + (" The next sync applies the higher limit." if is_raised else "")
        )
    if locked := scope.paths_of(scope.of_kind(FileKind.UNREADABLE)):
        budget.omit(f"{plural(len(locked), 'file')} could not be read: {_some(locked)}. Check the permissions.")


def _note_why_nothing(scope: Scope, budget: Budget) -> None:
    if scope.is_selected.any() and not scope.size:
        budget.omit("Every file that could match is skipped. list_files gives the reason for each.")
    elif scope.has_index and not scope.size and not scope.external:
        budget.omit("No indexed file passes the `path` and `extension` filters. list_files shows what there is.")
    if pointers := scope.paths_of(np.flatnonzero(scope.is_selected & scope.corpus.is_in_lfs)):
        count = plural(len(pointers), "file")
        budget.omit(f"The content of {count} is in Git LFS, and was not searched: {_some(pointers)}.")


def _is_code(path: str) -> bool:
    return language_of(path) not in (None, *PROSE, *DATA)


def _some(paths: list[str]) -> str:
    return ", ".join(path[-80:] for path in paths[:_MOST_NAMED]) + (" and others" if paths[_MOST_NAMED:] else "")
