"""Runs the quick check on one checkout, with what is in the cache and no network."""

import time
from dataclasses import replace
from pathlib import Path

from acdc_mcp.budget import Budget
from acdc_mcp.library.collections.workspaces import names_of
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name
from acdc_mcp.replies.reply import Reply
from acdc_mcp.settings import Settings
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.terminal import session
from acdc_mcp.tools.arguments import FindImpact


def quick_check(
    settings: Settings, checkout: Checkout, base: str, lent_objects: Path | None, deadline: float
) -> tuple[Reply, dict[Path, Name]]:
    """The reply, and the name of each workspace. Packages that are still being indexed get half of the time."""
    others = [folder for folder in settings.workspace if not _is_of_repository(folder, checkout)]
    settings = replace(settings, workspace=(checkout.top, *others), package_downloads=False, zoekt_urls=())
    names = names_of(settings.workspace)
    cached = RepositoryList(each for each in RepositoryList.configured(settings).current if each.has_index())
    with session.open_library(settings, cached) as library:
        library.asked_at = time.monotonic()
        request = Request(library, Budget(), deadline - library.asked_at)
        request.wait(lambda: session.pending(library), request.patience / 2)
        request.wait(lambda: "Indexing" if library.current().entries[names[checkout.top]].is_awaited else "")
        request = Request(library, Budget(deadline - time.monotonic()), patience=0)
        request.lent_objects = [lent_objects] if lent_objects else []
        asked = FindImpact.check({"repo": f"={names[checkout.top]}", "base": base, "show": "breaks"})
        return asked.answer(request), names


def _is_of_repository(folder: Path, checkout: Checkout) -> bool:
    """Another worktree's copy of the code would be taken for a project that depends on this one."""
    other = Checkout.nearest(folder)
    return other is not None and other.common_dir == checkout.common_dir
