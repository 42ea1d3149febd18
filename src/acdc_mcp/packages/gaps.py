"""Which of the packages that were not read could hold the answer to one call."""

from collections.abc import Sequence

from acdc_mcp.notes import Note
from acdc_mcp.notes.packages import Gap, MoreGaps
from acdc_mcp.packages.projects import ECOSYSTEMS

_MOST_AN_ECOSYSTEM = 2
_EXTENSIONS = {each.name: {f".{extension}" for extension in each.extensions.split()} for each in ECOSYSTEMS}


def gaps_for(gaps: Sequence[Gap], endings: Sequence[str]) -> list[Note]:
    """Takes the endings of the files that the call is limited to, if any. Every ecosystem that fits them is named."""
    by_ecosystem: dict[str, list[Gap]] = {}
    for gap in gaps:
        if not endings or not _EXTENSIONS[gap.ecosystem].isdisjoint(endings):
            by_ecosystem.setdefault(gap.ecosystem, []).append(gap)
    named: list[Note] = [gap for group in by_ecosystem.values() for gap in group[:_MOST_AN_ECOSYSTEM]]
    others = sum(map(len, by_ecosystem.values())) - len(named)
    return [*named, MoreGaps(others)] if others else named
