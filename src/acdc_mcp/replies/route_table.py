"""The replies of `find_symbol` about routes."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.frameworks.http import ROUTE, Route
from acdc_mcp.frameworks.links import Link
from acdc_mcp.navigation.routes import handler_name
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, quoted
from acdc_mcp.replies.layout import ShownHit, paging, window
from acdc_mcp.replies.reply import Reply, rows_reply
from acdc_mcp.search.results import LINE_WIDTH, Hit, Line, Page
from acdc_mcp.semantics.values import Symbol


def _data(link: Link) -> dict[str, str]:
    route = Route.of(link)
    return {"method": route.method, "path": route.path, "repo": str(link.file.source), "handler": handler_name(link)}


def as_route_reply(name: str, definitions: Reply, subject: Subject) -> Reply:
    """Words the reply that lists a route's handlers as definitions."""
    routes = [each for each in subject.links or () if each.kind is ROUTE]
    handlers = list(dict.fromkeys(handler_name(each) or "the line that declares it" for each in routes))
    verb = "is" if subject.is_certain else "may be"
    after = paging(definitions.facts["offset"], len(definitions.hits or ()), definitions.facts["total"])
    headline = f"{quoted(name, 60)} {verb} handled by {clipped(printable(' or '.join(handlers)), 80)}{after}"
    reply = replace(definitions, headline=headline if routes else f"No route matches {quoted(name, 60)}.")
    return reply.with_facts(routes=list(map(_data, routes)))


def table_reply(name: str, routes: Sequence[Link], page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    """The text has a line for each route. In `--json`, each is a hit at its handler."""
    rows, hits, source = [], [], None
    for link in routes[page.offset : page.end]:
        route, handler, file, at = Route.of(link), handler_name(link), link.file, link.at
        if handler and isinstance(link.target, Symbol):
            file, at = link.target.file, link.target.binding.at
        line, repo = file.line_at(at), str(file.source)
        row = printable("  ".join(filter(None, [f"{route.method} {route.path}", handler, f"{file.path}:{line}"])))
        rows.append((row if repo == source else f"{repo}:\n{row}", _data(link)))
        source, text = repo, file.line_text(line).decode()
        shown = window(Line(line, text, (0, len(text)), f"{route.method} {route.path}"), LINE_WIDTH)
        hits.append(ShownHit(Hit(repo, file.path, True, ()), {line: shown}))
    headline = f"{quoted(name, 60)} has {plural(len(routes), 'route')}"
    reply = rows_reply(headline, "routes", rows, page.offset, len(routes), notes, reply_size)
    return replace(reply, hits=[], counted_hits=hits[: len(reply.facts["routes"])])
