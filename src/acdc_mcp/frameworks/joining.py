"""Joins the links that frameworks find. Nothing is read until a question needs it, and the index picks the files."""

from collections.abc import Hashable, Iterator, Sequence

from acdc_mcp.facts.model import Use
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Found, Symbol


class Links:
    """It is for one state of the code, and remembers every answer."""

    def __init__(self, resolvers: Resolvers, frameworks: Sequence[Framework]) -> None:
        self.resolvers, self._project = resolvers, resolvers.project
        self._frameworks = frameworks

    def provided(self, source: Name, kind: LinkKind) -> list[Link]:
        """Lists what a source registers, such as all of its routes."""
        return [each for each in self._registered(source, kind) if each.kind is kind]

    def registering(self, source: Name, kind: LinkKind) -> set[File]:
        """Finds the files that `provided` would read, without reading them."""
        frameworks = (each for each in self._frameworks if kind in each.registers and each.is_present(source))
        return {it for each in frameworks for it in each.providers(source)}

    def provided_by(self, target: Linked) -> list[Link]:
        file = target if isinstance(target, File) else target.file
        if not (frameworks := self._present(file.source)):
            return []
        offered = [link for each in frameworks if each.covers(file) for link in each.offers(target)]
        return [*self._by_target(file.source).get(self._identity(target), ()), *offered]

    def users(self, provided: Sequence[Link]) -> list[Link]:
        """Finds the places in own code that use these links."""
        found: dict[tuple[File, int], Link] = {}
        for each in (it for link in provided for it in self._users_of(link)):
            if each.is_certain or (each.file, each.at) not in found:
                found[each.file, each.at] = each
        return list(found.values())

    @memoized
    def _users_of(self, link: Link) -> list[Link]:
        files = (each for each in self._possible_users(link) if not self._project.budget.is_spent())
        return [it for each in files for it in self._users_in(each, link)]

    def _users_in(self, file: File, link: Link) -> Iterator[Link]:
        for used in self._used(file, link.kind).get(link.kind.index(link.key), ()):
            if chosen := self._leads_to(used, link):
                is_certain = file.source == link.file.source and used.is_certain and chosen.is_certain
                yield used._replace(is_certain=is_certain, use=link.use if used.use is Use.CALL else used.use)

    def used_in(self, file: File, kind: LinkKind | None = None) -> list[Link]:
        kinds = [kind] if kind else dict.fromkeys(it for each in self._present(file.source) for it in each.kinds)
        return [each for it in kinds for same in self._used(file, it).values() for each in same]

    def targets_of(self, used: Link, source: Name | None = None) -> list[Link]:
        """Finds the provided links that a use leads to in one source, by default its own."""
        if used.target:
            same = [each for each in self.provided_by(used.target) if each.kind is used.kind and each.key == used.key]
            return used.kind.choose(used, same)
        return self._chosen(used, source or used.file.source)

    @memoized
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
        files = (each for each in framework.providers(source) if not self._project.budget.is_spent())
        return list(dict.fromkeys(it for each in files for it in self._provided_in(each, framework)))

    @memoized
    def _provided_in(self, file: File, framework: Framework) -> list[Link]:
        return list(framework.provides(file))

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
        for each in self._read_uses(file, kind):
            if (file, each.at) not in self._grouped(file.source, kind):  # the call that adds a route is no request
                found.setdefault(kind.index(each.key), []).append(each)
        return found

    @memoized
    def _read_uses(self, file: File, kind: LinkKind) -> list[Link]:
        readers = (each for each in self._frameworks if kind in each.kinds and each.covers(file))
        return list(dict.fromkeys(it for each in readers for it in each.uses(file, kind)))

    @memoized
    def _possible_users(self, link: Link) -> list[File]:
        return list(dict.fromkeys(link.kind.files(link)))

    def _identity(self, target: Linked) -> Hashable:
        return self.resolvers.identity(Found(target)) if isinstance(target, Symbol) else target
