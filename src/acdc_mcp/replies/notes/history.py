"""The wording of the notes on comparisons and history."""

import time
from collections.abc import Iterable

from acdc_mcp.notes import history as notes
from acdc_mcp.printable import plural, quoted, some
from acdc_mcp.replies.notes.wording import word

_EFFECT_OF_MISSING = {
    "tags": "the newest tags may be missing",
    "commits": "only the newest commits were searched",
    "files": "older versions of files were not read",
}
_WHY_NOT_COMPARED = {
    "same size": "Binary or large files have the same size in both versions, and were not compared further",
    "broken submodule": "Git cannot read these submodules, so edits in them are not listed",
}


def lines_named(ranges: Iterable[notes.LineRange]) -> str:
    """Such as "line 4", or "lines 4, 7-9"."""
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    return f"line {spans[0]}" if len(spans) == 1 and spans[0].isdigit() else f"lines {some(spans, 8)}"


@word.register
def _shallow_clone(note: notes.ShallowClone) -> str:
    if note.is_workspace:
        return f"{note.name} is a shallow clone, so its older commits are missing. `git fetch --unshallow` gets them."
    return f"The remote of {note.name} is itself a shallow clone, so its older commits are missing."


@word.register
def _partial_clone(note: notes.PartialClone) -> str:
    return (
        f"{note.name} is a partial clone, and lacks older versions of files that this needs. Run `git backfill` or "
        "`git fetch --refetch --no-filter` there, or add its URL to --git-repos-urls."
    )


@word.register
def _refs_outdated(note: notes.RefsOutdated) -> str:
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(note.listed_at))
    return f"{note.error} They are taken as they were on {when}."


@word.register
def _fetch_incomplete(note: notes.FetchIncomplete) -> str:
    return f"{note.error} So {_EFFECT_OF_MISSING[note.missing]}. Ask again shortly."


@word.register
def _older_commits_not_searched(note: notes.OlderCommitsNotSearched) -> str:
    return f"Commit {note.commit[:12]} of {note.date[:10]} and those before it were not searched."


@word.register
def _base_moved_on(note: notes.BaseMovedOn) -> str:
    return (
        f"{note.base} has gained {plural(note.commits, 'commit')} since, left out here. "
        f'base="{note.base}..{note.head}" compares the tips.'
    )


@word.register
def _base_behind_remote(note: notes.BaseBehindRemote) -> str:
    return (
        f"The local {note.base} is behind: this includes {plural(note.commits, 'commit')} that {note.remote_branch} "
        f'already has. base="{note.remote_branch}" leaves that out.'
    )


@word.register
def _files_not_compared(note: notes.FilesNotCompared) -> str:
    return f"{_WHY_NOT_COMPARED[note.reason]}: {some(note.paths, 3)}."


@word.register
def _renames_not_matched(note: notes.RenamesNotMatched) -> str:
    return (
        "Too many files were added and removed to match them all: one that was moved and also edited may be listed as "
        "both. Compare closer versions."
    )


@word.register
def _moves_not_traced(note: notes.MovesNotTraced) -> str:
    return (
        "Too much changed to trace every move: a definition that is listed as removed may be in another file now. "
        "Ask with `symbol`, or compare closer versions."
    )


@word.register
def _long_lines_cut(note: notes.LongLinesCut) -> str:
    return "… marks where a long line is cut; read_file shows more of it."


@word.register
def _no_change_in_path(note: notes.NoChangeInPath) -> str:
    return f"No file that changed passes `path`. {plural(note.others, 'other')} changed."


@word.register
def _versions_not_read(note: notes.VersionsNotRead) -> str:
    return f"Some files are too large or could not be read, so a change to {quoted(note.symbol)} in one is missed."


@word.register
def _file_renamed(note: notes.FileRenamed) -> str:
    return f"Commit {note.commit[:12]} moved this file here. Before that, it was path={note.old_path}."


@word.register
def _moves_not_followed(note: notes.MovesNotFollowed) -> str:
    return f"It was followed through {note.followed} moves. For more, ask with path={note.last_path}."


@word.register
def _commit_too_large(note: notes.CommitTooLarge) -> str:
    return f"Commit {note.commit[:12]} is too large to be sure that it moved nothing here."


@word.register
def _defining_files_not_followed(note: notes.DefiningFilesNotFollowed) -> str:
    return f"Only {note.followed} of the files that define it were followed. Give `path` or a qualifier."


@word.register
def _never_defined(note: notes.NeverDefined) -> str:
    return f"No definition of {quoted(note.symbol)} was found, now or in the commits that were read. Try `text`."


@word.register
def _lines_past_end(note: notes.LinesPastEnd) -> str:
    return f"{note.path} ends at line {note.line_count}."


@word.register
def _uncommitted_lines(note: notes.UncommittedLines) -> str:
    replaced = " The commits include those for the text that was there before." if note.replace_others else ""
    return f"Uncommitted: {lines_named(note.ranges)}.{replaced}"


@word.register
def _commits_ignored(note: notes.CommitsIgnored) -> str:
    return f"Left out, as .git-blame-ignore-revs asks: {some([each[:12] for each in note.commits], 3)}."
