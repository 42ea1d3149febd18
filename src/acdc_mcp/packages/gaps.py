"""Which of the packages that were not read could hold the answer to one call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.notes import Note
from acdc_mcp.notes.packages import Gap, MoreGaps, PackagesGap
from acdc_mcp.packages.projects import ECOSYSTEMS

_EXTENSIONS = {each.name: {f".{extension}" for extension in each.extensions.split()} for each in ECOSYSTEMS}


def gaps_for(gaps: Sequence[Gap], endings: Sequence[str], topic: str) -> list[Note]:
    """Names one gap of each kind, and first those whose packages are named like the call's `topic`.

    `endings` are those of the files that the call is limited to, if any.
    """
    words = set(re.findall(r"[a-z]{3,}", topic.lower()))

    def likeness(name: str) -> int:
        return len(words.intersection(re.findall(r"[a-z]+", name.lower())))

    ranked: list[tuple[int, Gap]] = []
    for gap in gaps:
        if endings and _EXTENSIONS[gap.ecosystem].isdisjoint(endings):
            continue
        if isinstance(gap, PackagesGap):
            names = tuple(sorted(gap.names, key=likeness, reverse=True))
            ranked.append((likeness(names[0]), replace(gap, names=names)))
        else:
            ranked.append((0, gap))
    named: dict[tuple[str, type[Gap]], Note] = {}
    for _, gap in sorted(ranked, key=lambda each: -each[0]):
        named.setdefault((gap.ecosystem, type(gap)), gap)
    others = len(ranked) - len(named)
    return [*named.values(), MoreGaps(others)] if others else list(named.values())
