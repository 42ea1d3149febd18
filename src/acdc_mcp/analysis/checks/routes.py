"""A route that was removed or changed breaks the clients that matched it, and that now match nothing."""

import re
from collections.abc import Iterator

from acdc_mcp.analysis.changes.change_set import ADDED, ChangeSet
from acdc_mcp.analysis.checks.checker import Break
from acdc_mcp.frameworks import paths
from acdc_mcp.frameworks.http import ROUTE, ROUTE_NAME, Route
from acdc_mcp.frameworks.links import Link
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.routes import handler_name
from acdc_mcp.semantics.problems import Reason
from acdc_mcp.semantics.project import File

NO_ROUTE = Reason("no route matches this request, which went to {name}")
NO_NAME = Reason("no route named {name} takes this any more")


def broken_clients(changes: ChangeSet) -> Iterator[Break]:
    before, after, source = frameworks_of(changes.before).links, frameworks_of(changes.after).links, changes.source
    if not _may_alter_routes(changes):
        return
    for kind, reason in ((ROUTE, NO_ROUTE), (ROUTE_NAME, NO_NAME)):
        old = before.provided(source, kind)
        new = after.provided(source, kind) if old else []
        kept = {each.key for each in new}
        for lost in (each for each in old if each.key not in kept and not changes.is_late()):
            route = Route.of(lost)
            name = f"{route.method} {route.path}".removeprefix("ANY ") if kind is ROUTE else route.path
            takes_any_word = kind is ROUTE and paths.is_all_parameters(lost.key.partition(" ")[2])
            for client in before.users([lost]):
                if takes_any_word and client.file.has_facts and not client.is_certain:
                    continue  # neither the call nor the path shows that it was meant for this route
                file = changes.now(client.file)
                line = changes.lines(client.file).newer(client.file.line_at(client.at))
                same = [it for it in after.used_in(file, kind) if it.key == client.key] if file and line else []
                if not any(each.file.line_at(each.at) == line for each in same):
                    continue
                was_exact = kind is ROUTE and ROUTE.exactly(client, [lost])
                found = ROUTE.exactly(same[0], new) if was_exact else after.targets_of(same[0], source)
                if file and line and not found:
                    is_certain = client.is_certain and not _may_still_be_declared(changes, lost, new)
                    yield Break(file, line, reason, name, is_certain, reason.wording.format(name=name))


def _may_alter_routes(changes: ChangeSet) -> bool:
    """To read all routes is slow. None depends on a test, a page, prose, or a function's body in another file."""
    pairs = [(old, new) for old, new in changes.files if not all(map(_is_apart, (old, new)))]
    if not all(old and new and old.path == new.path and new.has_facts and not new.facts.unread for old, new in pairs):
        return True
    for each in changes.changed:
        is_harmless = not each.target.definition.container if each.change == ADDED else not each.is_visible
        if not (_is_apart(each.target.file) or is_harmless):
            return True
    files = {each for pair in changes.files for each in pair}
    states = (frameworks_of(each).links for each in (changes.before, changes.after))
    return any(files & each.registering(changes.source, ROUTE) for each in states)


def _is_apart(file: File | None) -> bool:
    return not file or bool(file.roles & Role.TEST) or file.traits.kind in ("", "prose")


def _may_still_be_declared(changes: ChangeSet, lost: Link, routes: list[Link]) -> bool:
    """Whether the change may have moved the route into a form that is not read, such as a loop or a helper.

    It may if an edited line declares no known route, and yet spells a word of the path, or a handler that has none.
    Any such line may if the handler's route is now built at run time.
    """
    name, links = handler_name(lost), frameworks_of(changes.after).links
    words = [rf"[\"'`/]{each}[\"'`/]" for each in paths.words(lost.key.partition(" ")[2])]
    remaining = [each for each in routes if handler_name(each) == name]
    if name and not remaining:
        words.append(rf"(?<!def )\b{re.escape(name.rpartition('.')[2])}\b")
    if any(each.key.count(paths.BUILT) > lost.key.count(paths.BUILT) for each in remaining):
        words.append(r"\w")
    for file in (new for _, new in changes.files if new and new.has_facts and not new.roles & Role.TEST):
        known = [each for each in (*routes, *links.used_in(file, lost.kind)) if paths.BUILT not in each.key]
        read = {file.line_at(each.at) for each in known if each.file is file}
        edited = (it for lines in changes.lines(file).edited for it in lines if it not in read)
        texts = (file.line_text(each).decode() for each in edited)
        if file.facts.unread or (words and any(re.search("|".join(words), each) for each in texts)):
            return True
    return False
