"""Notes on the files of a scope that no search can see."""

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.notebooks import is_notebook
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.notes import search as notes
from acdc_mcp.notes.workspace import SecretsWithheld
from acdc_mcp.search.scope import Scope


def note_skipped(
    scope: Scope, budget: Budget, *, has_hits: bool, has_read_large_files: bool = False, only_code: bool = False
) -> None:
    """Packages that only join in are full of large bundles, so theirs count only where nothing was found."""
    if not has_hits:
        budget.found_nothing()
        _note_why_nothing(scope, budget)
    scope = scope.own if has_hits else scope
    large = tuple(filter(is_code, scope.large_texts)) if only_code else scope.large_texts
    if large and not has_read_large_files:
        budget.omit(notes.LargeFilesSkipped(large, scope.size_limit, scope.size_limit < scope.corpus.max_file_size))
    if scope.unreadable:
        budget.omit(notes.UnreadableFiles(scope.unreadable))


def _note_why_nothing(scope: Scope, budget: Budget) -> None:
    if scope.is_selected.any() and not scope.size:
        budget.omit(notes.EveryFileSkipped())
    elif scope.filters and scope.has_index and not scope.size and not scope.external:
        budget.omit(notes.NothingPassesFilters())
    if secrets := len(scope.of_kind(FileKind.SECRET)):
        budget.omit(SecretsWithheld(secrets))
    if pointers := scope.paths_of(np.flatnonzero(scope.is_selected & scope.corpus.is_in_lfs)):
        budget.omit(notes.FilesInLfs(pointers))


def is_code(path: str) -> bool:
    return is_notebook(path) or language_named(language_of(path)).is_code
