"""The users that frameworks give a part: a route's clients, a signal's senders, a filter's templates.

For a handler, any test that spells a path like its route's, or its route's name, is taken for a client. That is quicker
than to read each request, and safer, since a URL may be built in a way that no link follows.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator

from acdc_mcp.analysis.reach.lookup import Edge, Lookup
from acdc_mcp.analysis.reach.naming import places_in_text
from acdc_mcp.analysis.reach.parts import Part
from acdc_mcp.facts.model import NONE, TOP, Kind, Use
from acdc_mcp.frameworks.http import ROUTE, ROUTE_NAME, RouteSpelling
from acdc_mcp.frameworks.links import Link
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.frameworks.templates import FILTER
from acdc_mcp.index.roles import Role
from acdc_mcp.memoized import memoized
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File

_OF_ROUTES = (ROUTE, ROUTE_NAME)
_MOST_READ = 6
_LONGEST_DECLARATION = 400
"""A route's handler is named within so many bytes of its start."""


class Linking:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._links = lookup, frameworks_of(lookup.resolvers).links

    @memoized
    def _slashed(self, file: File) -> list[str]:
        return [each for each in file.header.strings if "/" in each]

    @memoized
    def _provided(self, part: Part) -> list[Link]:
        if part.file.project is not self._lookup.project or part.file.roles & Role.TEST:
            return []
        return self._links.provided_by(part.file if part.number == NONE else part.symbol)

    def routes(self, part: Part) -> list[Link]:
        return [each for each in self._provided(part) if each.kind is ROUTE]

    def has_known_routes(self, part: Part) -> bool:
        """Whether it is a handler whose clients can be told. A path of no words may be a piece of a longer one."""
        routes = self.routes(part)
        return bool(routes) and all(each.is_certain and _word(each) for each in routes)

    def is_filter(self, part: Part) -> bool:
        """Whether it is registered for templates, which can only use it by its name."""
        return any(each.kind is FILTER for each in self._provided(part))

    def users(self, part: Part, is_member: bool) -> list[Edge]:
        """Apart from its routes, what leads to a member or a file is found by its name or its class."""
        provided = self._provided(part)
        others = [each for each in provided if each.kind not in _OF_ROUTES]
        found = [] if is_member or part.number == NONE else self._edges(self._links.users(others))
        for link in (each for each in provided if each.kind in _OF_ROUTES):
            for file in self._spellers(link):
                if file.roles & Role.TEST:
                    found.append(Edge(Part(file)))
                elif file.family == part.file.family:
                    found += self._from_source(file, link)
        return found

    @memoized
    def exact_users(self, part: Part) -> list[Edge]:
        """Finds what `users` passes over or only guesses. For a route it reads the few tests that spell it most."""
        provided = self._provided(part)
        found = self._links.users([each for each in provided if each.kind not in _OF_ROUTES])
        routes = (each for each in provided if each.kind in _OF_ROUTES)
        tests = [(file, each) for each in routes for file in self._spellers(each) if file.roles & Role.TEST]
        for file, link in heapq.nlargest(_MOST_READ, tests, key=lambda it: self._spellers(it[1])[it[0]]):
            found += self._uses(file, link)
        return self._edges(found)

    def without_declarations(self, handler: Part, edges: Iterable[Edge]) -> list[Edge]:
        """Leaves out the references that only enter a handler in a router's table, which its clients stand for."""

        def declares(edge: Edge) -> bool:
            file = edge.user.file
            is_read = edge.reference != NONE and file.facts.exprs[edge.reference].use is Use.READ
            return is_read and any(_is_in_declaration(file, edge.at, each) for each in self.routes(handler))

        return [each for each in edges if not declares(each)]

    @memoized
    def _spellers(self, link: Link) -> dict[File, float]:
        """Finds the code that may spell a route or its name, each with the share of its text that does."""
        word = _word(link)
        if link.kind is ROUTE_NAME:
            files = [each for each in link.kind.files(link) if each.has_facts and word.encode() in each.text]
        else:
            spelling, holders = RouteSpelling(link), self._lookup.holders(word) if word else []
            files = [it for it in holders if it.has_facts and any(map(spelling.fits_by_word, self._slashed(it)))]
            paths = self._paths_in_tests(link.file.source)
            files += (each for text in filter(spelling.fits_whole, paths) for each in paths[text])
        return {each: (1 + each.text.count(word.encode())) / len(each.text) for each in files}

    @memoized
    def _paths_in_tests(self, source: Name) -> dict[str, list[File]]:
        project, found = self._lookup.project, defaultdict(list)
        for file in filter(None, (project.file(source, each) for each in project.paths(source))):
            if file.roles & Role.TEST and file.has_facts:
                for text in (each for each in file.header.strings if each.startswith("/")):
                    found[text].append(file)
        return found

    def _from_source(self, file: File, link: Link) -> Iterator[Edge]:
        """To spell a route only makes its URL, unless a handler redirects to it or a client requests it.

        A constant with the URL counts too, since a test may request that.
        """
        is_table = any(each.file is file for each in self._links.provided(file.source, ROUTE))
        word = _word(link).encode() or b"/"
        places = (each for each in places_in_text(file, word) if not _is_in_declaration(file, each, link))
        for edge in (each for at in places for each in self._lookup.edges_at(file, at) if each.user.number != NONE):
            binding = edge.user.binding
            is_constant = binding.kind is Kind.VARIABLE and binding.scope == TOP and not is_table
            if self.routes(edge.user) or (is_constant and link.kind is ROUTE and file.text[edge.at - 1] == ord("/")):
                yield edge._replace(doubt=2)
        if link.kind is ROUTE and not is_table:
            yield from self._edges(each for each in self._uses(file, link) if each.is_certain)

    def _uses(self, file: File, link: Link) -> list[Link]:
        links, source = self._links, link.file.source
        uses = links.used_in(file, link.kind)
        return [it for it in uses if any(each.target == link.target for each in links.targets_of(it, source))]

    def _edges(self, uses: Iterable[Link]) -> list[Edge]:
        found = ((edge, each) for each in uses for edge in self._lookup.edges_at(each.file, each.at))
        return [edge._replace(doubt=int(not link.is_certain)) for edge, link in found]


def _is_in_declaration(file: File, at: int, route: Link) -> bool:
    return file is route.file and 0 <= at - route.at < _LONGEST_DECLARATION


def _word(link: Link) -> str:
    """Gives the last word of a route's path, or its name without a namespace."""
    return RouteSpelling(link).word if link.kind is ROUTE else link.key.partition(" ")[2].rpartition(":")[2]
