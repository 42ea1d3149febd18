"""Joins the links that frameworks find. Nothing is read until a question needs it, and the index picks the files."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from acdc_mcp.facts.model import Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Named
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Symbol

_Store = dict[Hashable, list[Link]]
_KEPT = WeakKeyDictionary[Corpus, dict[Name, dict[Hashable, _Store]]]()
"""The links that were read in each source, in its last two states, for as long as the index is the same."""


class Links:
    """It lasts for one call and for one state of the code, and remembers every answer."""

    def __init__(self, resolvers: Resolvers, frameworks: Sequence[Framework]) -> None:
        self.resolvers, self._project = resolvers, resolvers.project
        self._frameworks = frameworks

    def provided(self, source: Name, kind: LinkKind) -> list[Link]:
        """Lists what a source registers, such as all of its routes."""
        return [each for each in self._registered(source, kind) if each.kind is kind]

    def provided_by(self, target: Linked) -> list[Link]:
        file = target if isinstance(target, File) else target.file
        if not (frameworks := self._present(file.source)):
            return []
        offered = [link for each in frameworks if each.covers(file) for link in each.offers(target)]
        return [*self._by_target(file.source).get(self._identity(target), ()), *offered]

    def users(self, provided: Sequence[Link]) -> list[Link]:
        """Finds the places in own code that use these links."""
        found: dict[tuple[object, int], Link] = {}
        for link in provided:
            source, kind = link.file.source, link.kind
            for file in dict.fromkeys(kind.files(link)):
                is_near = file.source == source
                if self._project.budget.is_spent():
                    break
                for used in self._used(file, kind).get(kind.index(link.key), ()):
                    if chosen := self._leads_to(used, link):
                        is_certain = is_near and used.is_certain and chosen.is_certain
                        if is_certain or (file, used.at) not in found:
                            use = link.use if used.use is Use.CALL else used.use
                            found[file, used.at] = used._replace(is_certain=is_certain, use=use)
        return list(found.values())

    def used_in(self, file: File, kind: LinkKind | None = None) -> list[Link]:
        kinds = [kind] if kind else dict.fromkeys(it for each in self._present(file.source) for it in each.kinds)
        return [each for it in kinds for same in self._used(file, it).values() for each in same]

    def targets_of(self, used: Link, source: Name | None = None) -> list[Link]:
        """Finds the provided links that a use leads to in one source, by default its own."""
        if used.target:
            same = [each for each in self.provided_by(used.target) if each.kind is used.kind and each.key == used.key]
            return used.kind.choose(used, same)
        return self._chosen(used, source or used.file.source)

    def _leads_to(self, used: Link, link: Link) -> Link | None:
        """Gives the link as the use chooses it. One that is only offered is in no table, and has no competitors."""
        source, alone = link.file.source, link.kind.choose(used, [link])
        if not alone or link not in self._grouped(source, link.kind).get((link.file, link.at), ()):
            return next(iter(alone), None)
        return next((it for it in self._chosen(used, source) if it._replace(is_certain=link.is_certain) == link), None)

    @memoized
    def _chosen(self, used: Link, source: Name) -> list[Link]:
        provided = self._grouped(source, used.kind).get(used.kind.index(used.key))
        return used.kind.choose(used, provided) if provided else []

    @memoized
    def _present(self, source: Name) -> list[Framework]:
        return [each for each in self._frameworks if each.is_present(source)]

    def _registered(self, source: Name, kind: LinkKind | None) -> list[Link]:
        """Reads only the frameworks that register the kind, or with no kind all that register any."""
        frameworks = [each for each in self._frameworks if each.registers and kind in (None, *each.registers)]
        return [it for each in frameworks if each.is_present(source) for it in self._table(source, each)]

    @memoized
    def _table(self, source: Name, framework: Framework) -> list[Link]:
        def read() -> Iterator[Link]:
            for file in framework.providers(source):
                if not self._project.budget.is_spent():
                    yield from framework.provides(file)

        return self._kept(source, type(framework).__name__, read())

    @memoized
    def _store(self, source: Name) -> _Store:
        project = self._project
        replaced = tuple((each.source, each.path, each.text) for each in project.with_others([], ""))
        state = (tuple(project.sources), hash(tuple(project.paths(source))), replaced)
        states = _KEPT.setdefault(project.corpus, {}).get(source, {})
        if state not in states:
            states = _KEPT[project.corpus][source] = dict([*list(states.items())[-1:], (state, {})])
        return states[state]

    def _kept(self, source: Name, key: Hashable, links: Iterator[Link]) -> list[Link]:
        """Reads the links, unless an earlier call has read them whole in the same state of the code."""
        project, store = self._project, self._store(source)
        if key in store:
            return [_with_files(each, lambda place: project.file(*place)) for each in store[key]]
        found = list(dict.fromkeys(links))
        symbols = (each.target for each in found if isinstance(each.target, Symbol))
        is_plain = all(type(each) is Symbol and each.file.source == source for each in symbols)
        if is_plain and not project.budget.is_spent():  # what a framework generates or a prelude holds has no path
            store[key] = [_with_files(each, lambda file: (file.source, file.path)) for each in found]
        return found

    @memoized
    def _grouped(self, source: Name, kind: LinkKind) -> dict[Hashable, list[Link]]:
        """Files the provided links of a kind both by their index and by their place."""
        found: dict[Hashable, list[Link]] = {}
        for each in self.provided(source, kind):
            found.setdefault(kind.index(each.key), []).append(each)
            found.setdefault((each.file, each.at), []).append(each)
        return found

    @memoized
    def _by_target(self, source: Name) -> dict[Hashable, list[Link]]:
        found: dict[Hashable, list[Link]] = {}
        for each in self._registered(source, None):
            for target in filter(None, (each.target, each.holder)):
                found.setdefault(self._identity(target), []).append(each)
        return found

    @memoized
    def _used(self, file: File, kind: LinkKind) -> dict[Hashable, list[Link]]:
        found: dict[Hashable, list[Link]] = {}
        readers = (each for each in self._frameworks if kind in each.kinds and each.covers(file))
        links = (it for each in readers for it in each.uses(file, kind))
        for each in self._kept(file.source, (file.path, kind), links):
            if (file, each.at) not in self._grouped(file.source, kind):  # the call that adds a route is no request
                found.setdefault(kind.index(each.key), []).append(each)
        return found

    def _identity(self, target: Linked) -> Hashable:
        return self.resolvers.identity(Found(target)) if isinstance(target, Symbol) else target


def _with_files(link: Link, convert: Callable[[Any], Any]) -> Link:
    """A file belongs to one call, so a link that is kept has a source and a path in the place of each."""

    def converted(target: Any) -> Any:
        if isinstance(target, Symbol):
            return replace(target, file=convert(target.file))
        return target._replace(file=convert(target.file)) if isinstance(target, Named) else target and convert(target)

    return link._replace(file=convert(link.file), target=converted(link.target), holder=converted(link.holder))
