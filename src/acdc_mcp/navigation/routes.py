"""The routes that a request, a declared path or a prefix means."""

import re
from collections import Counter
from collections.abc import Sequence

from acdc_mcp.facts.model import HOLE
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ANY, ROUTE, ROUTE_NAME, Route
from acdc_mcp.frameworks.links import Link
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.navigation.subject import Subject, Target, full_name, target_of
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, some
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol
from acdc_mcp.syntax import Definition
from acdc_mcp.syntax.qualified_name import QualifiedName

REQUEST = re.compile(r"\s*(?:([A-Za-z]+)\s+)?(?:https?://[^/\s]+(?=/|\s*$)|(?=/))(\S*)\s*")
"""Matches a name that asks for routes. Its groups are the method and the path."""


def routes_in(resolvers: Resolvers, scope: Scope) -> list[Link]:
    """Lists the routes of all own sources in a scope, in the order of their paths."""
    links, own = frameworks_of(resolvers).links, scope.own
    found = [it for each in own.names for it in links.provided(each, ROUTE)]
    return sorted(found, key=lambda it: (str(it.file.source), Route.of(it).path, it.key))


def below(routes: Sequence[Link], name: str) -> list[Link]:
    """Picks the routes that start as a name does up to its last `*`. Any parameter stands for any other."""
    method, path = _parts(name)
    start = paths.outline(paths.declared(path.removesuffix("*")))
    found = (each for each in routes if method == ANY or Route.of(each).method in (method, ANY))
    return [each for each in found if f"{paths.outline(each.key.partition(' ')[2])}/".startswith(start)]


def by_prefix(routes: Sequence[Link]) -> Counter[str]:
    """Counts routes by their first segment, and by the next ones too where those only say `api` or a version."""
    starts = (re.match(r"…?(?:/api(?=/)|/v\d+(?=/))*/?[^/(]*", Route.of(each).path) for each in routes)
    return Counter(each[0] for each in starts if each)


def look_up_route(resolvers: Resolvers, scope: Scope, name: str) -> Subject:
    """Finds the handlers of a request in each source. A path that is spelled as it was declared means that route."""
    (method, path), routes, chosen = _parts(name), routes_in(resolvers, scope), list[Link]()
    for source in dict.fromkeys(each.file.source for each in routes):
        own = [each for each in routes if each.file.source == source]
        same = [it for it in own if Route.of(it).path == path and method in (ANY, Route.of(it).method)]
        request = own[0]._replace(key=f"{method} {paths.outline(paths.declared(path.partition('?')[0]))}")
        chosen += same or ROUTE.choose(request, own)
    subject = Subject(QualifiedName((), name), list(map(handler, chosen)))
    subject.is_certain = all(each.is_certain for each in chosen) if chosen else None
    places = {(each.file, each.at, each.target) for each in chosen}
    names = (it for each in chosen for it in frameworks_of(resolvers).links.provided(each.file.source, ROUTE_NAME))
    subject.links = [it for it in routes if it in chosen or it._replace(is_certain=False) in chosen]
    subject.links += dict.fromkeys(each for each in names if (each.file, each.at, each.target) in places)
    meant = [f"{it.method} {it.path} ({it.file.path}:{it.file.line_at(it.at)})" for it in map(Route.of, chosen)]
    if meant:
        subject.notes.append(printable(f"It matches {some(meant, 5)}."))
    elif routes:
        subject.notes.append(
            f'name="/*" lists what was found: {plural(len(routes), "route")}. Some kinds are not read.'
        )
    else:
        subject.notes.append(
            "No routes were found. The framework may be one whose routes are not read, so search for the path."
        )
    if not chosen and (near := _near(routes, path)):
        subject.notes.append(printable(f"Near routes: {some(near, 5)}."))
    if not subject.is_certain:
        subject.notes += built_at_run_time(routes)
    return subject


def _near(routes: Sequence[Link], path: str) -> tuple[str, ...]:
    """Finds the routes that would match with another method, or with another kind of value in a parameter."""
    segments = path.partition("?")[0].strip("/").split("/")

    def is_near(link: Link) -> bool:
        own = paths.outline(link.key.partition(" ")[2]).strip("/").split("/")
        return len(own) == len(segments) and all(HOLE in a or a == b for a, b in zip(own, segments, strict=True))

    return tuple(dict.fromkeys(f"{it.method} {it.path}" for it in map(Route.of, filter(is_near, routes))))


def _parts(name: str) -> tuple[str, str]:
    match = REQUEST.fullmatch(name)
    assert match
    return (match[1] or ANY).upper(), match[2] or "/"


def built_at_run_time(routes: Sequence[Link]) -> list[Note]:
    built = [each for each in routes if paths.BUILT in each.key]
    note = f"A part of the path is built at run time in {plural(len(built), 'route')}, and is shown as …"
    return [note] if built else []


def handler(route: Link) -> Target:
    """Where the handler has no name, or is not own code, the line that adds the route stands for it."""
    symbol, line = route.target if isinstance(route.target, Symbol) else None, route.file.line_at(route.at)
    if symbol and symbol.binding.name:
        return target_of(symbol)
    last = symbol.file.line_at(symbol.binding.end - 1) if symbol and symbol.file is route.file else line
    definition = Definition("", "route", "", "", line, line, max(line, last), 0)
    return Target(route.file, definition, symbol)


def handler_name(route: Link) -> str:
    symbol = route.target
    return full_name(symbol) if isinstance(symbol, Symbol) and symbol.binding.name else ""
