"""The replies of `find_symbol` about routes."""

from collections.abc import Sequence
from dataclasses import replace

from acdc_mcp.frameworks.http import ROUTE, Route
from acdc_mcp.frameworks.links import Link
from acdc_mcp.navigation.routes import handler_name
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, quoted
from acdc_mcp.replies.layout import ShownHit, fit_notes, fitting, paging, size, window
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import LINE_WIDTH, Hit, Line, Page
from acdc_mcp.semantics.values import Symbol

_HEADLINE_BYTES = 200


def _data(link: Link) -> dict[str, str]:
    route = Route.of(link)
    return {"method": route.method, "path": route.path, "repo": str(link.file.source), "handler": handler_name(link)}


def as_route_reply(name: str, definitions: Reply, subject: Subject) -> Reply:
    """Words the reply that lists a route's handlers as definitions."""
    routes = [each for each in subject.links or () if each.kind is ROUTE]
    handlers = list(dict.fromkeys(handler_name(each) or "the line that declares it" for each in routes))
    verb, offset, total = (
        "is" if subject.is_certain else "may be",
        definitions.facts["offset"],
        definitions.facts["total"],
    )
    after = paging(offset, len(definitions.hits or ()), total)
    headline = f"{quoted(name, 60)} {verb} handled by {clipped(printable(' or '.join(handlers)), 80)}{after}"
    facts = {**definitions.facts, "routes": list(map(_data, routes))}
    return replace(definitions, headline=headline if routes else f"No route matches {quoted(name, 60)}.", facts=facts)


def table_reply(name: str, routes: Sequence[Link], page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    """The text has a line for each route. In `--json`, each is a hit at its handler."""
    shown_notes, rows, hits, source = fit_notes(notes, reply_size), [], [], None
    for link in routes[page.offset : page.end]:
        route, handler = Route.of(link), handler_name(link)
        file, at = (
            (it.file, it.binding.at) if handler and isinstance(it := link.target, Symbol) else (link.file, link.at)
        )
        line, repo = file.line_at(at), str(file.source)
        row = printable("  ".join(filter(None, [f"{route.method} {route.path}", handler, f"{file.path}:{line}"])))
        rows.append(row if repo == source else f"{repo}:\n{row}")
        source, text = repo, file.line_text(line).decode()
        shown = window(Line(line, text, (0, len(text)), f"{route.method} {route.path}"), LINE_WIDTH)
        hits.append(ShownHit(Hit(repo, file.path, True, ()), {line: shown}))
    rows = fitting(rows, reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    count, after = len(rows), paging(page.offset, len(rows), len(routes))
    headline = f"{quoted(name, 60)} has {plural(len(routes), 'route')}{after}"
    facts = {**page_facts(page.offset, count, len(routes)), "routes": list(map(_data, routes[page.offset :][:count]))}
    return Reply(headline, shown_notes, [], "\n".join(rows), facts, not routes, counted_hits=hits[:count])
