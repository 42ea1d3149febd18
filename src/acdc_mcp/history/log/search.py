"""Answers one question about a repository's commits with one page of them."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from acdc_mcp.history.diff.comparisons import Comparison
from acdc_mcp.history.diff.declarations import Finder
from acdc_mcp.history.log import commits, filters, lines
from acdc_mcp.history.log.commits import LogEntry
from acdc_mcp.history.log.first_tags import first_tags
from acdc_mcp.history.log.symbols import SymbolHistory
from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref
from acdc_mcp.history.timeline import Timeline
from acdc_mcp.history.workspace_timeline import WorkspaceTimeline
from acdc_mcp.notes import HistoryMissing, OutOfTime
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import StoppedError
from acdc_mcp.syntax.qualified_name import QualifiedName

MOST_EFFECTS = 4
"""For how many of a commit's files it is worked out whether a text came or went."""
_SECONDS_FOR_TAGS = 3
"""Kept back from the search, so that one which runs out of time can still describe what it found."""


class FollowedDefinition(Record):
    name: QualifiedName
    find: Finder
    defining_paths: Callable[[], Sequence[str]]
    """Gives the files that define it where the search starts."""


class Question(Record):
    """The fields are those of the tool `search_history`. At most one of `text`, `symbol` and `lines` is given."""

    query: str
    author: str
    since: str
    path: str
    text: str
    symbol: FollowedDefinition | None
    lines: str
    offset: int
    limit: int


class CommitPage(Record):
    place: str
    """The repository, with the ref that the search started from if the caller named one."""
    commits: Sequence[LogEntry]
    first_tags: Mapping[str, str] | None
    """By commit. None if the repository has no tags, or if there was no time to work them out."""
    offset: int
    has_more: bool
    is_partial: bool
    """Whether commits that could answer went unread. A note says why."""


def search_commits(timeline: Timeline, ref: str, question: Question) -> CommitPage:
    """With no `ref`, it starts from what is indexed, or from a workspace's files on disk."""
    since = filters.committed_since(question.since)
    start = timeline.resolve(ref or "HEAD")
    objects = timeline.history(start)
    budget = objects.budget
    found: list[LogEntry] = []
    if timeline.why_shallow:
        budget.omit(timeline.why_shallow)
    workspace = timeline if isinstance(timeline, WorkspaceTimeline) and not ref else None
    budget.extend(-_SECONDS_FOR_TAGS)
    with suppress(StoppedError), closing(_commits(objects, start, workspace, question, since)) as entries:
        found.extend(islice(entries, question.offset, question.offset + question.limit + 1))
    budget.extend(_SECONDS_FOR_TAGS)
    is_partial = any(isinstance(note, OutOfTime | HistoryMissing) for note in budget.omissions)
    page, tags = found[: question.limit], None
    with suppress(StoppedError):
        if question.text:
            page = commits.with_text_effects(objects, page, question.text, MOST_EFFECTS)
        if any(each.kind == "tag" for each in timeline.fetched_refs()):
            tags = first_tags(objects, timeline.fetched_refs(), timeline.entry.name.short, [each.id for each in page])
    place = f"{timeline.entry.name.base}@{start.name}" if ref else str(timeline.entry.name)
    return CommitPage(place, page, tags, question.offset, len(found) > question.limit, is_partial)


def _commits(
    objects: Objects, start: Ref, workspace: WorkspaceTimeline | None, question: Question, since: Sequence[bytes]
) -> Generator[LogEntry]:
    options = [*filters.message_and_author(question.query, question.author), *since]
    if question.lines:
        yield from _passing(objects, _of_lines(objects, start, workspace, question), options)
        return
    specs, most = commits.pathspecs(objects, start.commit, question.path), question.offset + question.limit + 1
    if symbol := question.symbol:
        history = SymbolHistory(objects, symbol.name, symbol.find)
        if not (paths := symbol.defining_paths() or history.last_paths(start.commit, specs)):
            objects.budget.omit(
                f"No definition of {quoted(symbol.name.name)} was found, now or in the commits that were read. "
                "Try `text`."
            )
        yield from _passing(objects, history.commits(start.commit, paths, since), options)
    elif question.text:
        yield from commits.changing_text(objects, start.commit, specs, options, question.text, most)
    else:
        last = None
        for last in commits.walk(objects, start.commit, specs, [*options, f"-{most}"]):
            yield last
        if last and len(specs) == 1 and (earlier := commits.earlier_path(objects, last, question.path.strip())):
            objects.budget.omit(f"Commit {last.id[:12]} moved this file here. Before that, it was path={earlier}.")


def _of_lines(
    objects: Objects, start: Ref, workspace: WorkspaceTimeline | None, question: Question
) -> Generator[LogEntry]:
    wanted = lines.parse_lines(question.lines)
    path = question.path.strip().removeprefix("./")
    if workspace and (absolute := Path(path)).is_absolute() and absolute.is_relative_to(workspace.checkout.folder):
        path = absolute.relative_to(workspace.checkout.folder).as_posix()
    uncommitted = workspace.compare_with_disk(start) if workspace else Comparison(objects)
    committed = lines.locate(uncommitted, start.commit, path, wanted)
    if committed.numbers:
        ignore_file = workspace.checkout.top / lines.IGNORE_FILE if workspace else None
        ignored = lines.ignored_commits(objects, start.commit, ignore_file)
        yield from lines.changing_lines(objects, start.commit, committed, ignored)


def _passing(objects: Objects, entries: Generator[LogEntry], options: Sequence[bytes]) -> Generator[LogEntry]:
    """Filters commits after they are found, since a search that skipped some would lose the trail at a move."""
    with closing(entries):
        for entry in entries:
            if not options or objects.run("rev-list", "--no-walk", *options, entry.id):
                yield entry
