"""The unchanged files that may belong to the change."""

from collections.abc import Iterator, Sequence
from typing import Any

from acdc_mcp.analysis.companions.ranking import Companion
from acdc_mcp.printable import clipped, printable

_MOST_SHOWN = 3


def companion_rows(companions: Sequence[Companion]) -> Iterator[str]:
    likely = [each for each in companions if each.is_likely][:_MOST_SHOWN]
    if likely:
        yield "\nMay belong to the change:"
    for each in likely:
        header, reasons = printable(f"## {each.repo}: {each.path}"), printable("; ".join(each.reasons))
        yield f"{header}\n({clipped(reasons, 240)})"


def companion_facts(companions: Sequence[Companion]) -> list[dict[str, Any]]:
    return [{"repo": it.repo, "path": it.path, "reasons": it.reasons, "likely": it.is_likely} for it in companions]
