"""The tool `search_history`."""

from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import quoted
from acdc_mcp.tools.tool import PROJECT, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.history.commits import LogEntry
    from acdc_mcp.history.objects import Objects
    from acdc_mcp.library.request import Request
    from acdc_mcp.names import Name
    from acdc_mcp.replies.reply import Reply

_SECONDS_FOR_TAGS = 3
"""Kept back from the search, so that one which runs out of time can still describe what it found."""
_MOST_DEFINING_FILES = 20


class SearchHistory(Tool):
    tool = "search_history"
    description = (
        "Finds commits, newest first, each with the first tag that holds it: by message, by path, by text that they "
        "added or removed, or by a definition that they changed. Pass a hash to compare_versions as `head` to see it."
    )

    repo: str = text_field(f"{PROJECT} name@ref starts there.")
    query: str = text_field("Words that the message holds.")
    text: str = text_field("Exact text that was added or removed, as with git log -S.")
    path: str = text_field("Only this folder, glob or file. It makes `text` much faster.")
    symbol: str = text_field("A definition, also one that is gone.")
    limit: int = number_field(10, "Commits to show.", 1, 100)
    offset: int = number_field(0, "Commits to skip.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.history.commits import with_text_effects
        from acdc_mcp.history.first_tags import first_tags
        from acdc_mcp.history.objects import OutOfTimeError
        from acdc_mcp.history.timeline import as_usage_errors
        from acdc_mcp.replies.commit_list import MOST_EFFECTS, commits_reply

        if self.text and self.symbol:
            raise UsageError("Give `text` or `symbol`, and not both.")
        if "\0" in self.query + self.text + self.path:
            raise UsageError("Git cannot search for a NUL character.")
        notes, (entry, wanted) = request.budget.omissions, request.project(self.repo)
        found: list[LogEntry] = []
        with as_usage_errors(notes):
            timeline = request.timeline(entry)
            start = timeline.resolve(wanted or "HEAD")
            objects = timeline.history(start)
            request.budget.extend(-_SECONDS_FOR_TAGS)
            with (
                suppress(OutOfTimeError),
                closing(self._commits(request, entry.name, objects, start.commit)) as commits,
            ):
                found.extend(islice(commits, self.offset, self.offset + self.limit + 1))
            request.budget.extend(_SECONDS_FOR_TAGS)
            page, tags = found[: self.limit], None
            with suppress(OutOfTimeError):
                page = with_text_effects(objects, page, self.text, MOST_EFFECTS) if self.text else page
                tags = first_tags(objects, timeline.tags(), entry.name.short, [each.id for each in page])
        place = f"{entry.name.base}@{start.name}" if wanted else str(entry.name)
        return commits_reply(place, page, tags, self.offset, len(found) > self.limit, notes, request.reply_size)

    def _commits(self, request: "Request", name: "Name", objects: "Objects", commit: str) -> Generator["LogEntry"]:
        from acdc_mcp.history import commits

        specs, options = commits.pathspecs(objects, commit, self.path), commits.message_filter(self.query)
        if self.symbol:
            yield from self._changing_symbol(request, name, objects, commit, specs, options)
        elif self.text:
            yield from commits.changing_text(objects, commit, specs, options, self.text)
        else:
            last = None
            for last in commits.walk(objects, commit, specs, [*options, f"-{self.offset + self.limit + 1}"]):
                yield last
            if last and len(specs) == 1 and (earlier := commits.earlier_path(objects, last, self.path.strip())):
                request.budget.omit(f"Commit {last.id[:12]} moved this file here. Before that, it was path={earlier}.")

    def _changing_symbol(
        self,
        request: "Request",
        name: "Name",
        objects: "Objects",
        commit: str,
        specs: list[bytes],
        options: list[bytes],
    ) -> Generator["LogEntry"]:
        from acdc_mcp.history.symbol_history import SymbolHistory
        from acdc_mcp.search.navigation.lookup import definitions_in, definitions_of, parse_name

        symbol = parse_name(self.symbol)
        history = SymbolHistory(objects, symbol, partial(definitions_in, name, name=symbol))
        scope = request.narrowest(self.repo if "@" in self.repo else f"={name}", self.path).own
        docs = dict.fromkeys(doc for doc, _ in definitions_of(scope, self.symbol, request.budget, _MOST_DEFINING_FILES))
        paths = [scope.corpus.address(doc)[1] for doc in docs] or history.last_paths(commit, specs)
        if len(paths) >= _MOST_DEFINING_FILES:
            request.budget.omit(
                f"Only {len(paths)} of the files that define it were followed. Give `path` or a qualifier."
            )
        if not paths:
            request.budget.omit(f"No definition of {quoted(self.symbol)} was found, now or earlier. Try `text`.")
        yield from history.commits(commit, paths, options)
