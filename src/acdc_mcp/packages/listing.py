"""Turns installs into entries. Equal installs are one entry, and unequal ones of one version get distinct names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from acdc_mcp.names import Name
from acdc_mcp.notes import Note, PackagesUnread
from acdc_mcp.packages.installed import Gap, Layout, Origin, Package
from acdc_mcp.packages.installs import Install, Installs
from acdc_mcp.packages.package_files import source_of
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.packages.survey import Survey
from acdc_mcp.packages.visibility import Visibility
from acdc_mcp.printable import plural, printable
from acdc_mcp.sources.entries import Entry, Listing, State

_MOST_REMARKS_A_KIND = 10
_CURE_OF_MANY = "Give one sub-project as the workspace to see its own."
_ORIGINS = {
    Origin.GIT: "from commit {}",
    Origin.FOLDER: "from a folder",
    Origin.ARCHIVE: "from a file or URL",
    Origin.EDITABLE: "editable",
    Origin.REPLACEMENT: "in place of {}",
}
_EXTENSIONS = {each.name: {f".{extension}" for extension in each.extensions.split()} for each in ECOSYSTEMS}
_NO_SURVEY = Survey((), (), {})
_NOTHING_VISIBLE = Visibility(_NO_SURVEY, {}, {})


class PackageListing(Listing):
    gaps: Sequence[Gap] = ()
    visibility: Visibility = _NOTHING_VISIBLE


def packages_in(listings: Sequence[Listing]) -> PackageListing:
    """Takes a catalog's listings."""
    return next((each for each in listings if isinstance(each, PackageListing)), PackageListing())


def listing_of(installs: Installs, workspaces: Mapping[Path, Name]) -> PackageListing:
    survey = installs.last_survey or _NO_SURVEY
    names: dict[Package, Name] = {}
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
            names |= {each.package: own_name for each in same}
            package = first.package
            if copies[1:] or package.origin not in (Origin.REGISTRY, Origin.TOOLCHAIN):
                origin = _ORIGINS.get(package.origin, "").format(package.origin_detail)
                what = f"{own_name}, {origin}" if origin else own_name
                unusual.append(printable(f"Installed: {what}, at {package.location}."))
    gaps = sorted(survey.gaps, key=lambda gap: len(Path(gap.place).parts))
    remarks = [gap.sentence() for gap in gaps[:_MOST_REMARKS_A_KIND]] + _more_gaps(len(gaps) - _MOST_REMARKS_A_KIND)
    remarks += unusual[:_MOST_REMARKS_A_KIND]
    if others := unusual[_MOST_REMARKS_A_KIND:]:
        remarks.append(f"There are {len(others)} more such installs. {_CURE_OF_MANY}")
    return PackageListing(entries, remarks=remarks, gaps=gaps, visibility=Visibility(survey, names, workspaces))


def _told_apart(name: Name, item: Path | None) -> Name:
    """The outermost install keeps the plain name. The others add the end of their content's digest."""
    return name._replace(version=f"{name.version}+{item.name[-6:] if item else 'new'}")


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
        replace(
            index.snapshot,
            roots=tuple(str(each.package.location) for each in same),
            is_working_folder=any(each.package.layout is Layout.CHECKOUT for each in same),
            is_indirect=not any(map(installs.is_direct, same)),
        ),
        is_awaited=is_due and not failure,
        error=error,
        cure=cure,
        source=source_of(same[0].package),
        folders=(item,),
    )


def gaps_for(gaps: Sequence[Gap], endings: Sequence[str], topic: str) -> list[Note]:
    """Names one gap of each kind, and first those whose packages are named like the call's `topic`.

    `endings` are those of the files that the call is limited to, if any.
    """
    words = set(re.findall(r"[a-z]{3,}", topic.lower()))

    def likeness(name: str) -> int:
        return len(words.intersection(re.findall(r"[a-z]+", name.lower())))

    fitting = [gap for gap in gaps if not endings or _EXTENSIONS[gap.ecosystem].intersection(endings)]
    named: dict[tuple[str, str], str] = {}
    for gap in sorted(fitting, key=lambda gap: max(map(likeness, gap.names), default=0), reverse=True):
        names = tuple(sorted(gap.names, key=likeness, reverse=True))
        named.setdefault((gap.ecosystem, gap.kind), replace(gap, names=names).sentence())
    return [PackagesUnread(each) for each in (*named.values(), *_more_gaps(len(fitting) - len(named)))]


def _more_gaps(count: int) -> list[str]:
    return [f"{plural(count, 'more problem')} like these. {_CURE_OF_MANY}"] if count > 0 else []
