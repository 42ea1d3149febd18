"""Turns installs into entries. Equal installs are one entry, and unequal ones of one version get distinct names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from acdc_mcp.names import Name
from acdc_mcp.packages.ecosystems.package_files import source_of
from acdc_mcp.packages.installs import Install, Installs
from acdc_mcp.printable import printable
from acdc_mcp.sources.entries import Entry, Listing, State

_MOST_REMARKS_A_KIND = 10
_UNREAD = "Some installed packages cannot be read, and were not searched. list_repos names them, with the cure."


def listing_of(installs: Installs) -> Listing:
    by_name: dict[Name, dict[Path | None, list[Install]]] = {}
    for install in installs.all.values():
        by_name.setdefault(install.package.name, {}).setdefault(install.item, []).append(install)
    entries, unusual = [], []
    for name, by_item in by_name.items():
        copies = sorted(by_item.values(), key=lambda same: same[0].item is None)
        for same in copies:
            first = same[0]
            own_name = name if same is copies[0] else _told_apart(name, first.item)
            entries.append(_entry(own_name, same, installs))
            if copies[1:] or first.package.origin:
                facts = filter(None, (str(own_name), first.package.origin, f"at {first.package.location}"))
                unusual.append(printable(", ".join(facts)))
    gaps = sorted(installs.gaps, key=lambda gap: not gap.is_installed)
    remarks = [
        *_first(map(str, gaps), "problems with packages"),
        *_first(map("Installed: {}.".format, unusual), "such"),
    ]
    return Listing(entries, [_UNREAD] if gaps and gaps[0].is_installed else [], remarks)


def _told_apart(name: Name, item: Path | None) -> Name:
    """The outermost install keeps the plain name. The others add the end of their content's digest."""
    return name._replace(version=f"{name.version}+{item.name[-6:] if item else 'new'}")


def _first(remarks: Iterable[str], noun: str) -> Iterator[str]:
    every = list(remarks)
    yield from every[:_MOST_REMARKS_A_KIND]
    if rest := every[_MOST_REMARKS_A_KIND:]:
        yield f"There are {len(rest)} more {noun}. Give one sub-project as the workspace to see its own."


def _entry(name: Name, same: Sequence[Install], installs: Installs) -> Entry:
    item = same[0].item
    index = installs.indexes.get(item) if item else None
    failure = next((each.failure for each in same if each.failure), None)
    is_due = any(each.is_due for each in same)
    error, cure = (failure.reason, failure.cure) if failure else ("", "")
    if item is None or index is None:
        state = State.FAILED if failure else State.INDEXING
        return Entry(name, state, is_awaited=not failure, error=error, cure=cure)
    if is_due and not failure:
        error, cure = "its files have changed, and are being indexed", "Ask again shortly."
    return Entry(
        name,
        State.STALE if is_due else State.READY,
        replace(index.snapshot, roots=tuple(str(each.package.location) for each in same)),
        is_awaited=is_due and not failure,
        error=error,
        cure=cure,
        source=source_of(same[0].package),
        folders=(item,),
    )
