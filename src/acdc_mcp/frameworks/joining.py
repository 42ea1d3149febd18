"""Joins the links that frameworks find. Nothing is read until a question needs it, and the index picks the files."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from acdc_mcp.facts.model import Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Named, file_of
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Symbol

_KEPT = WeakKeyDictionary[Corpus, dict[Name, dict[Hashable, list[Link]]]]()
"""What each source registers, in the last two states of it, for as long as the index is the same."""


class Links:
    """It lasts for one call and for one state of the code, and remembers every answer."""

    def __init__(self, resolvers: Resolvers, frameworks: Sequence[Framework]) -> None:
        self.resolvers, self._project = resolvers, resolvers.project
        self._frameworks = [each for each in frameworks if each.words or each.kinds]
        self._present, self._registered = cache(self._find_present), cache(self._find_registered)
        self._by_target, self._by_index = cache(self._group_by_target), cache(self._group_by_index)
        self._places = cache(lambda source: {(it.kind, it.file, it.at) for it in self._registered(source)})
        self._used, self._chosen = cache(self._find_used), cache(self._choose)

    def provided(self, source: Name, kind: LinkKind) -> list[Link]:
        """Lists what a source registers, such as all of its routes."""
        return [each for each in self._registered(source) if each.kind is kind]

    def provided_by(self, target: Linked) -> list[Link]:
        source = file_of(target).source
        if not (frameworks := self._present(source)):
            return []
        offered = [link for each in frameworks for link in each.offers(target)]
        return [*self._by_target(source).get(self._identity(target), ()), *offered]

    def users(self, provided: Sequence[Link]) -> list[Link]:
        """Finds the places in own code that use any of these links."""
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
            return used.kind.choose(
                used, [it for it in self.provided_by(used.target) if it.kind is used.kind and it.key == used.key]
            )
        return self._chosen(used, source or used.file.source)

    def _leads_to(self, used: Link, link: Link) -> Link | None:
        """Gives the link as the use chooses it. One that is only offered is in no table, and has no rivals."""
        source = link.file.source
        if link not in self._by_target(source).get(self._identity(link.target or link.file), ()) and link.target:
            return next(iter(link.kind.choose(used, [link])), None)
        return next((it for it in self._chosen(used, source) if it._replace(is_certain=link.is_certain) == link), None)

    def _choose(self, used: Link, source: Name) -> list[Link]:
        provided = self._by_index(source).get((used.kind, used.kind.index(used.key)))
        return used.kind.choose(used, provided) if provided else []

    def _find_present(self, source: Name) -> list[Framework]:
        return [each for each in self._frameworks if each.is_present(source)]

    def _find_registered(self, source: Name) -> list[Link]:
        frameworks = [each for each in self._present(source) if type(each).provides is not Framework.provides]
        if not frameworks:
            return []
        project = self._project
        replaced = tuple((each.source, each.path, each.text) for each in project.with_others([], ""))
        state = (tuple(project.sources), hash(tuple(project.paths(source))), replaced)
        kept = _KEPT.setdefault(project.corpus, {}).get(source, {})
        if state in kept:
            return [_with_files(each, lambda place: project.file(*place)) for each in kept[state]]
        files = ((each, file) for each in frameworks for file in each.providers(source))
        found = list(
            dict.fromkeys(it for each, file in files if not project.budget.is_spent() for it in each.provides(file))
        )
        if not project.budget.is_spent():
            table = [_with_files(each, lambda file: (file.source, file.path)) for each in found]
            _KEPT[project.corpus][source] = dict([*list(kept.items())[-1:], (state, table)])
        return found

    def _group_by_target(self, source: Name) -> dict[Hashable, list[Link]]:
        found: dict[Hashable, list[Link]] = {}
        for each in self._registered(source):
            for target in filter(None, (each.target, each.holder)):
                found.setdefault(self._identity(target), []).append(each)
        return found

    def _group_by_index(self, source: Name) -> dict[Hashable, list[Link]]:
        found: dict[Hashable, list[Link]] = {}
        for each in self._registered(source):
            found.setdefault((each.kind, each.kind.index(each.key)), []).append(each)
        return found

    def _find_used(self, file: File, kind: LinkKind) -> dict[Hashable, list[Link]]:
        found: dict[Hashable, list[Link]] = {}
        for each in (it for one in self._frameworks if kind in one.kinds for it in one.uses(file, kind)):
            if (kind, file, each.at) not in self._places(file.source):  # the call that adds a route is no request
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
