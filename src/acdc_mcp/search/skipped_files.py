"""Notes on the files of a scope that no search can see."""

import re
from collections.abc import Callable

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.notebooks import is_notebook
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.printable import plural, some_paths
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.large_files import Opener, blocks_of
from acdc_mcp.search.scope import Scope

_MOST_READ_FILES, _MOST_READ_BYTES = 6, 8 << 20
_BUNDLE = re.compile(r"[.-](?:min|bundle)\.\w+$|\.map$|(?:^|/)(?:dist|vendor)/.*\.(?:[cm]?js|css)$")


def note_skipped(
    scope: Scope,
    budget: Budget,
    *,
    has_hits: bool,
    could_matter: Callable[[str], bool] = bool,
    sought: tuple[Pattern, Opener] | None = None,
) -> None:
    """Names the large files whose paths `could_matter`. Given what is `sought`, a few are read to rule them out.

    Packages that only join in are full of large bundles, so theirs count only where nothing was found.
    """
    if not has_hits:
        budget.found_nothing()
        _note_why_nothing(scope, budget)
    scope = scope.own if has_hits else scope
    large = [doc for doc, path in scope.large_texts.items() if could_matter(path)]
    sizes = (scope.corpus.document(doc).size for doc in large)
    if sought and len(large) <= _MOST_READ_FILES and sum(sizes) < _MOST_READ_BYTES:
        large = [doc for doc in large if _may_hold(doc, scope.large_texts[doc], *sought, budget)]
    if large:
        paths = [scope.label(doc) for doc in large[:3]]
        raised = " The next sync applies the higher limit." if scope.size_limit < scope.corpus.max_file_size else ""
        budget.omit(
            f"{plural(len(large), 'file')} skipped as too large (over {scope.size_limit} bytes) and not searched: "
            f'{some_paths(paths)}. search_code with mode="literal" and large_files=true reads them.{raised}'
        )
    if unread := scope.unreadable:
        budget.omit(f"{plural(len(unread), 'file')} could not be read: {some_paths(unread)}. Check the permissions.")


def _may_hold(doc: int, path: str, pattern: Pattern, open_file: Opener, budget: Budget) -> bool:
    try:
        text = b"".join(each.text for each in blocks_of(open_file, doc, path, budget))
    except UsageError:
        return True
    return next(iter(pattern.first_in_each_line(text, budget)), None) is not None


def _note_why_nothing(scope: Scope, budget: Budget) -> None:
    if scope.is_selected.any() and not scope.size:
        budget.omit("Every file that could match is skipped. list_files gives the reason for each.")
    elif scope.filters and scope.has_index and not scope.size and not scope.external:
        budget.omit("No indexed file passes the `path` and `extension` filters. list_files shows what there is.")
    if secrets := len(scope.of_kind(FileKind.SECRET)):
        budget.omit(f"Keys and env files that git does not track are never searched: {plural(secrets, 'file')} here.")
    if pointers := scope.paths_of(np.flatnonzero(scope.is_selected & scope.corpus.is_in_lfs)):
        budget.omit(
            f"The content of {plural(len(pointers), 'file')} is in Git LFS, and was not searched: "
            f"{some_paths(pointers)}."
        )


def is_written(path: str) -> bool:
    """Whether a person may have written it, which is not so for a minified or bundled script."""
    return not _BUNDLE.search(path)


def is_source(path: str) -> bool:
    return is_code(path) and is_written(path)


def is_code(path: str) -> bool:
    return is_notebook(path) or language_named(language_of(path)).is_code
