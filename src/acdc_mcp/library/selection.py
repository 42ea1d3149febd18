"""Reads the `repo` argument, as agents type it, into the names of the sources to search."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from acdc_mcp.errors import UsageError
from acdc_mcp.names import OWN_CODE, Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import quoted, some
from acdc_mcp.records import Record
from acdc_mcp.sources.entries import Entry

_MOST_LISTED = 30
_MOST_ITEMS = 64

Fetch = Callable[[Entry, str], Name]
"""Makes a version of a repository available, and returns its name."""


class Selection(Record):
    names: tuple[Name, ...]
    joined: tuple[Name, ...] = ()
    """The packages that join in because no name was asked for."""
    notes: tuple[Note, ...] = ()


def listed(names: Sequence[Name]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more (see list_repos)" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(str, names[:_MOST_LISTED])) + more


class Selector:
    def __init__(self, entries: Mapping[Name, Entry], fetch: Fetch | None = None) -> None:
        self._entries = entries
        self._fetch = fetch
        self._notes: list[Note] = []

    def among_packages(self) -> "Selector":
        return Selector(
            {name: entry for name, entry in self._entries.items() if name.kind is SourceKind.PACKAGE}, self._fetch
        )

    def several(self, repo: str) -> Selection:
        wanted, unwanted = self._split(repo)
        excluded = {name for item in unwanted for name in self._holding(item)}
        if wanted:
            names, joined = [name for item in wanted for name in self._matching(item)], []
        else:
            names = self._unhidden([name for name in self._entries if name.kind in OWN_CODE and name not in excluded])
            joined = [name for name in self._entries if name.kind is SourceKind.PACKAGE and name not in excluded]
        names = [name for name in dict.fromkeys(names) if name not in excluded]
        if excluded and not names and not joined:
            raise UsageError(f"`repo` excludes all that it selects: {quoted(repo)}. list_repos shows the names.")
        return Selection(tuple(names), tuple(joined), tuple(self._notes))

    def narrowest(self, repo: str) -> Selection:
        """One name if one stands out: an exact one, or the only one that ends so, as `flask` does `pallets/flask`."""
        if exact := [name for name in self._entries if str(name) == repo and name.kind is not SourceKind.VERSION]:
            return Selection(tuple(exact))
        found = self.several(repo)
        return replace(found, names=tuple(_best_of(found.names, repo))) if repo else found

    def one(self, repo: str) -> Selection:
        found = self.narrowest(repo)
        return Selection((_only(found.names),), notes=found.notes)

    def project(self, repo: str) -> Selection:
        """As `one`, but several versions of one thing count as one, and own code wins over packages."""
        found = self.narrowest(repo)
        names = [name for name in found.names if name.kind in OWN_CODE] or list(found.names)
        one_each = {name.base: name for name in sorted(names, reverse=True)}
        return Selection((_only(_best_of(list(one_each.values()), repo)),))

    def _split(self, repo: str) -> tuple[list[str], list[str]]:
        """The items that select, and those that exclude. A folder's name may itself hold a comma or a `!`."""
        if re.search("[,!]", repo) and self._holding(repo):
            return [repo], []
        items = [item for part in repo.split(",") if (item := part.strip().strip("\"'"))]
        if len(items) > _MOST_ITEMS:
            raise UsageError(f"`repo` takes at most {_MOST_ITEMS} items.")
        unwanted = [text for item in items if item.startswith("!") and (text := item[1:].strip())]
        return [item for item in items if not item.startswith("!")], unwanted

    def _holding(self, item: str) -> list[Name]:
        """The names that hold the text, or with `=` in front the name that it is."""
        for text in _spellings(item):
            if found := [name for name in self._entries if text.lower() in str(name).lower()]:
                return found
        if not item.startswith("="):
            return []
        for text in _spellings(item[1:].strip()):
            whole = [name for name in self._entries if text.lower() == str(name).lower()]
            whole = whole or [name for name in self._entries if name.kind is SourceKind.PACKAGE and name.base == text]
            if whole:
                return [name for name in whole if str(name) == text] or whole
        return []

    def _matching(self, item: str) -> list[Name]:
        if versions := self._versions(item):
            return versions
        found = [name for name in self._holding(item) if name.kind is not SourceKind.VERSION or "@" in item]
        if not found:
            raise UsageError(f"No repository's name holds {quoted(item)}. {self._suggestions(item)}")
        if any(str(name) == item for name in found):
            if longer := [name for name in found if str(name) != item]:
                self._notes.append(
                    f'`repo` also selects longer names, such as {some(longer, 5)}. "={item}" selects it alone.'
                )
            return found
        return self._unhidden(found)

    def _unhidden(self, names: list[Name]) -> list[Name]:
        if all(name.kind in (SourceKind.WORKSPACE, SourceKind.PACKAGE) for name in names):
            return names  # which spares asking git for each workspace's origin
        hidden = {other for name in names if name.kind is SourceKind.WORKSPACE for other in self._entries[name].hides()}
        return [name for name in names if name not in hidden]

    def _versions(self, item: str) -> list[Name]:
        """For `name@ref`. It is empty if the item has no such form."""
        for base, ref, namesakes in self._readings(item):
            if any(name.base == item.removeprefix("=") for name in namesakes):
                return []  # the @ is part of a folder's name
            if exact := [name for name in namesakes if name.base.lower().partition("/")[2] == base.lower()]:
                # `react` is not `@types/react`.
                namesakes = [name for name in namesakes if name in exact or name.kind is not SourceKind.PACKAGE]
            bare = _without_v(ref)
            present = [name for name in namesakes if name.kind is not SourceKind.VERSION and name.version]
            there = [name for name in present if name.version == ref]
            there = there or [name for name in present if _without_v(name.version) == bare]
            if there:
                return there
            if repositories := [name for name in namesakes if name.kind in OWN_CODE]:
                return self._fetched(repositories, base, ref)
            if self._fetch and (packages := {name.base: name for name in namesakes if name.kind is SourceKind.PACKAGE}):
                return [self._fetch(self._entries[_only(list(packages.values()))], ref)]
        return []

    def _readings(self, item: str) -> Iterator[tuple[str, str, list[Name]]]:
        """Each way to read the item as a known name, an @ and a ref. Either part may hold an @ of its own."""
        is_whole = item.startswith("=")
        for text in _spellings(item.removeprefix("=")):
            for at in re.finditer(r"(?<=[^/:])@(?=.)", text[:1000]):
                base, ref = text[: at.start()].removesuffix(".git"), text[at.end() :]
                if base == "git" and ":" in ref:  # an ssh address
                    continue
                found = [name for name in self._entries if base.lower() in name.base.lower()]
                whole = [name for name in found if name.base.lower() == base.lower()]
                if namesakes := whole if whole or is_whole else _ending_in(found, base) or found:
                    yield base, ref, namesakes

    def _fetched(self, repositories: list[Name], base: str, ref: str) -> list[Name]:
        remotes = [name for name in repositories if name.kind is SourceKind.REPOSITORY] or repositories
        one_each = {name.base: name for name in sorted(remotes, reverse=True)}  # the default branch, where it is listed
        entry = self._entries[_only(_best_of(list(one_each.values()), base))]
        if self._fetch is None:
            return []
        try:
            return [self._fetch(entry, ref)]
        except UsageError:
            # `repo` is a substring, so `@3.0` has always selected a pinned `@3.0.0`. But `@3.0.1` is not `@3.0.10`.
            pinned = [name for name in remotes if re.match(rf"{re.escape(ref)}(?!\d)", name.version)]
            if not pinned:
                raise
        self._notes.append(f"{quoted(ref)} could not be fetched. It was read as the start of {some(pinned, 10)}.")
        return pinned

    def _suggestions(self, item: str) -> str:
        names = sorted(
            (name for name in self._entries if name.kind is not SourceKind.VERSION),
            key=lambda n: n.kind not in OWN_CODE,
        )
        if len(names) <= _MOST_LISTED:
            return f"The names are: {listed(names)}." if names else "There is none to choose from."
        shorts = {name: name.short.lower() for name in names}
        typed = item.lower().rpartition("/")[2][:100]
        import rapidfuzz

        near = rapidfuzz.process.extract(typed, shorts, scorer=rapidfuzz.fuzz.ratio, limit=5)
        return f"The nearest of {len(names)} are: {listed([name for _, _, name in near])}. list_repos shows the others."


def _spellings(item: str) -> Iterable[str]:
    """The item as it was typed, and the repository's name that it gives if it is a URL or a path."""
    name = re.sub(r"^(?:\w+://)?(?:[^/@]*@(?=[^/]*[/:]))?|(?:\.git)?/*$", "", item).lstrip("/").replace("#", "@")
    return dict.fromkeys(
        [item, name, name.replace(":", "/"), unquote(name), unquote(name).replace(":", "/"), name.replace("_", "-")]
    )


def _without_v(version: str) -> str:
    return re.sub(r"^v(?=\d)", "", version)


def _ending_in(names: Sequence[Name], text: str) -> list[Name]:
    ending = "/" + text.lower().strip("/")
    return [name for name in names if f"/{name.base}".lower().endswith(ending)]


def _best_of(names: Sequence[Name], text: str) -> Sequence[Name]:
    endings = _ending_in(names, text)
    choices = (endings, [name for name in endings if not name.version])
    return next((choice for choice in choices if len(choice) == 1), names)


def _only(names: Sequence[Name]) -> Name:
    if len(names) != 1:
        raise UsageError(f"`repo` must name one repository. It could be: {listed(names) or 'any in list_repos'}.")
    return names[0]
