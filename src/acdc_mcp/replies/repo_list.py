"""The replies of `list_repos`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from acdc_mcp.library.reports import Report
from acdc_mcp.names import SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural
from acdc_mcp.replies.reply import Reply, rows_reply
from acdc_mcp.sources.entries import State

ONLY_COMMITS = "Only commits are indexed: a local repository's uncommitted edits are not, unless it is a --workspace."
_LONG_FROM = 30
_MOST_ROWS = 50
_MOST_GROUPS = 6
_TROUBLE_FIRST = (State.FAILED, State.STALE, State.INDEXING, State.READY)


def repos_reply(
    reports: Sequence[Report], is_filtered: bool, offset: int, notes: Sequence[Note], reply_size: int
) -> Reply:
    """Without a filter, only the packages that have failed get a row. The others are counted."""
    packages = [] if is_filtered else [each for each in reports if each.kind is SourceKind.PACKAGE]
    rows = [
        each for each in reports if not packages or each.kind is not SourceKind.PACKAGE or each.state is State.FAILED
    ]
    rows.sort(key=lambda each: (_TROUBLE_FIRST.index(each.state), list(SourceKind).index(each.kind)))
    is_long = len(rows) > _LONG_FROM
    summaries = [f"{_summary(rows)}. Narrow with `repo`."] if is_long else []
    if packages:
        summaries.append(f'{plural(len(packages), "installed package")}: {_summary(packages)}. repo="pkg:" lists them.')
    kinds = Counter(each.kind for each in rows)
    headline = ", ".join(plural(kinds[kind], kind) for kind in SourceKind if kinds[kind]) or "0 repositories"
    headline += f"\n{ONLY_COMMITS}" if kinds[SourceKind.REPOSITORY] else ""
    shown = ((_row(each, is_brief=is_long), asdict(each)) for each in rows[offset : offset + _MOST_ROWS])
    return rows_reply(headline, "repositories", shown, offset, len(rows), [*summaries, *notes], reply_size)


def _summary(reports: Sequence[Report]) -> str:
    states = Counter(each.state for each in reports)
    groups = Counter(
        each.name.partition("/")[0] if each.kind is SourceKind.PACKAGE else each.name.rpartition("/")[0]
        for each in reports
    )
    by_state = ", ".join(f"{states[state]} {state}" for state in _TROUBLE_FIRST if states[state])
    by_group = ", ".join(f"{count} in {group}/" for group, count in groups.most_common(_MOST_GROUPS))
    return f"{by_state}; {by_group}{' and others' if len(groups) > _MOST_GROUPS else ''}"


def _row(report: Report, *, is_brief: bool) -> str:
    if is_brief and not report.error and report.state is not State.STALE:
        files = f"; {plural(report.files_indexed, 'file')}" if report.files_indexed else ""
        return f"{report.name}: {report.state}{files}"
    trouble = [f"  {label}: {text}" for label, text in (("Error", report.error), ("Cure", report.cure)) if text]
    return "\n".join([f"{report.name}: {'; '.join(_facts(report))}", *trouble])


def _facts(report: Report) -> Iterable[str]:
    yield report.state
    if report.state in (State.READY, State.STALE):
        if report.kind is SourceKind.WORKSPACE:
            yield ", ".join(filter(None, [report.branch, "as it is on disk"]))
        elif report.commit:
            yield f"{report.branch or 'HEAD'} at {report.commit[:12]}"
        yield f"{plural(report.files_indexed, 'file')} indexed, {report.files_skipped} skipped"
    if report.last_check or (report.kind is SourceKind.REPOSITORY and report.state is not State.READY):
        yield f"last good check {report.last_check or 'never'}"


def versions_reply(
    name: str, rows: Sequence[tuple[str, str, str]], offset: int, notes: Sequence[Note], reply_size: int
) -> Reply:
    """Each row is a version's name, its kind and its commit, if it has one."""
    shown = (
        (f"{version}: {kind} {commit[:12]}".rstrip(), {"name": version, "kind": kind, "commit": commit})
        for version, kind, commit in rows[offset : offset + _MOST_ROWS]
    )
    headline = f"{name} has {plural(len(rows), 'version')}, newest first"
    return rows_reply(headline, "versions", shown, offset, len(rows), notes, reply_size)
