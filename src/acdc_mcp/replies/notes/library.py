"""The wording of the notes in `notes/library.py`."""

import time

from acdc_mcp.notes import library as notes
from acdc_mcp.printable import plural, quoted, some
from acdc_mcp.replies.notes.wording import word


def _trouble(error: str, cure: str) -> str:
    return f"{error.rstrip('.')}. {cure}".rstrip()


@word.register
def _unready(note: notes.Unready) -> str:
    trouble = _trouble(note.error, note.cure)
    if note.state == "indexing":
        return f"{note.name} is still being indexed and was not searched" + (f": {trouble}" if note.error else ".")
    if note.state == "failed":
        return f"{note.name} failed to sync and was not searched: {trouble}"
    since = f" (last good check {note.last_check})" if note.last_check else ""
    return f"{note.name} is stale{since}: {trouble if note.error else 'its sync is overdue.'}"


@word.register
def _many_indexing(note: notes.ManyIndexing) -> str:
    return (
        f"{len(note.names)} of {note.selected} sources are still being indexed and were not searched: "
        f"{some(note.names, 3)}. Ask again shortly, or name one in `repo` to wait for it."
    )


@word.register
def _also_unready(note: notes.AlsoUnready) -> str:
    return f"Also {note.state}: {some(note.names, 10)}. See list_repos."


@word.register
def _unfinished(note: notes.Unfinished) -> str:
    return f"{note.task}, so what that finds was not searched."


@word.register
def _packages_left(note: notes.PackagesLeft) -> str:
    return (
        f"Installed packages that are still being indexed were not searched: {some(note.names, 3)}. "
        "Each command indexes more of them, and `acdc-mcp sync` all."
    )


@word.register
def _check_unfinished(note: notes.CheckUnfinished) -> str:
    count = plural(note.repositories, "repository")
    return f"Checking {count} is not finished, and goes on. Call list_repos again for the outcome."


@word.register
def _longer_names(note: notes.LongerNamesSelected) -> str:
    return f'`repo` also selects longer names, such as {some(note.others, 5)}. "={note.typed}" selects it alone.'


@word.register
def _ref_as_prefix(note: notes.RefReadAsPrefix) -> str:
    return f"{quoted(note.ref)} could not be fetched. It was read as the start of {some(note.pinned, 10)}."


@word.register
def _filter_obeyed(note: notes.FilterObeyed) -> str:
    return f"{quoted(note.typed)} was read as {note.argument}={quoted(note.value)}."


@word.register
def _filter_searched(note: notes.FilterSearched) -> str:
    reason = f"`{note.overridden_by}` was given too" if note.overridden_by else "it selects no file"
    return f"{quoted(note.typed)} was searched as words, since {reason}."


@word.register
def _regex_ranked(note: notes.RegexRanked) -> str:
    return 'The query looks like a regex, but its words were ranked. For every match of a pattern, set mode="regex".'


@word.register
def _searched_only(note: notes.SearchedOnly) -> str:
    if note.is_cache:
        return f"Searched the cache, which holds {some(note.names, 5)}. For a folder, add --workspace."
    return f"Searched this checkout, {some(note.names, 5)}, and its packages. Only --repo reaches a cached repository."


@word.register
def _listing_failed(note: notes.ListingFailed) -> str:
    if 0 < note.listed_at < time.time() + 60:
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(note.listed_at))
        effect = f"repositories added since {when} may be missing"
    elif note.has_repositories:
        effect = "some of its repositories may be missing"
    else:
        effect = "none of its repositories is searched"
    return f"Listing {note.place} failed, so {effect}: {_trouble(note.error, note.cure)}"


@word.register
def _page_unreadable(note: notes.PageUnreadable) -> str:
    return f"{note.place} is not searched: {_trouble(note.error, note.cure)}"


@word.register
def _left_out(note: notes.ListingLeftOut) -> str:
    parts = [f"{note.place}:" if note.has_repositories else f"{note.place} gives no repository.", note.caveat]
    if note.counts:
        counts = (plural(count, "fork") if kind == "forks" else f"{count} {kind}" for kind, count in note.counts)
        parts.append(f"Left out: {', '.join(counts)}.")
    if kinds := [kind for kind in ("forks", "archived") if kind in dict(note.counts)]:
        parts.append(f"--git-repos-include={','.join(kinds)} takes those in.")
    return " ".join(filter(None, parts))


@word.register
def _more_failed(note: notes.MoreListingsFailed) -> str:
    return f"{plural(note.count, 'other entry')} could not be listed. See the log."


@word.register
def _hidden_failed(note: notes.HiddenListingFailed) -> str:
    return "Listing a forge failed, so repositories may be missing. The server's log has the cause."


@word.register
def _excluded(note: notes.Excluded) -> str:
    hint = "" if note.count else " It must match a whole name, as in !github.com/acme/legacy-* or !*/legacy-*."
    return f"{note.pattern} leaves out {plural(note.count, 'repository')}.{hint}"


@word.register
def _all_excluded(note: notes.AllExcluded) -> str:
    return "The ! entries of --git-repos-urls leave no repository to search."
