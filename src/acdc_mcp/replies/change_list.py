"""The reply of `compare_versions` that lists each file's definitions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from acdc_mcp.history.api import Pair, Side
from acdc_mcp.history.diff.comparisons import Change
from acdc_mcp.history.diff.differences import Difference, What
from acdc_mcp.history.diff.summaries import FileSummary
from acdc_mcp.index.documents import FileKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fit_notes, fitting, paging, size
from acdc_mcp.replies.reply import Reply, page_facts

HEADLINE_BYTES = 90
"""For what follows the count in the first line."""
_FEW_SIGNATURES, _MOST_SIGNATURES = 3, 8
_MANY_FILES = 3
_ALSO_IN = "(the same keys in "
_NOT_TEXT = {
    FileKind.BINARY: "binary",
    FileKind.LINK: "a symbolic link",
    FileKind.SUBMODULE: "a submodule",
    FileKind.SECRET: "a key or env file that git does not track, so not shown",
    FileKind.TOO_LARGE: "too large to compare",
    FileKind.UNREADABLE: "too large or not at hand, so not compared",
}
_SMALL_CHANGES = {
    "none": "only its mode, encoding or line ends",
    "spacing": "only blank lines or trailing spaces",
    "layout": "only its formatting",
    "order": "lines reordered",
}


def changes_reply(
    pair: Pair,
    changes: Sequence[Change],
    summaries: Sequence[FileSummary],
    offset: int,
    notes: Sequence[Note],
    reply_size: int,
) -> Reply:
    """`summaries` start at `offset`."""
    count, shown_notes = count_of_files(pair, changes), fit_notes(notes, reply_size)
    room = reply_size - HEADLINE_BYTES - size(count) - sum(map(size, shown_notes))
    shown = summaries[: len(fitting(_additions(str(pair.name), summaries, reply_size // 3), room))]
    facts = {**pair_facts(pair), **page_facts(offset, len(shown), len(changes)), "files": list(map(file_facts, shown))}
    body = []
    for first, *others in _alike(summaries, len(shown)):
        body.append(block(str(pair.name), first, reply_size // 3))
        if others:
            body.append(printable(f"{_ALSO_IN}{', '.join(each.change.path for each in others)})"))
    headline = count + paging(offset, len(shown), len(changes))
    return Reply(headline, shown_notes, body="\n".join(body), facts=facts, is_empty=not changes)


def _alike(summaries: Sequence[FileSummary], count: int) -> list[list[FileSummary]]:
    """The first `count` files. Those in which the same keys changed alike, as in translations, make one entry."""
    sizes = Counter(each.changed_keys for each in summaries)
    groups: dict[object, list[FileSummary]] = {}
    for each in summaries[:count]:
        is_one_of_many = each.changed_keys and sizes[each.changed_keys] >= _MANY_FILES
        groups.setdefault(each.changed_keys if is_one_of_many else each.change, []).append(each)
    return list(groups.values())


def _additions(repo: str, summaries: Sequence[FileSummary], room: int) -> Iterator[str]:
    """What each file in turn adds to the reply."""
    places = {each.change: place for group in _alike(summaries, len(summaries)) for place, each in enumerate(group)}
    for each in summaries:
        if place := places[each.change]:
            yield f"{_ALSO_IN if place == 1 else ''}{printable(each.change.path)})"
        else:
            yield block(repo, each, room)


def count_of_files(pair: Pair, changes: Sequence[Change]) -> str:
    statuses = Counter(change.status for change in changes)
    detail = ", ".join(f"{statuses[each]} {each}" for each in ("added", "removed", "moved") if statuses[each])
    count = f"{plural(len(changes), 'file')} changed {span(pair)}"
    return f"{count} ({detail})" if detail else count


def span(pair: Pair) -> str:
    """Such as "from v1 to v2"."""
    base = _label(pair.base) if pair.base else "nothing"
    head = _label(pair.head) if pair.head else "the files on disk"
    return f"from the merge base with {base} to {head}" if pair.is_from_merge_base else f"from {base} to {head}"


def _label(side: Side) -> str:
    return f"{side.name} ({side.commit[:12]})" if side.commit and not side.commit.startswith(side.name) else side.name


def header(repo: str, change: Change) -> str:
    status = f"moved from {change.old.path}" if change.old and change.status == "moved" else change.status
    return f"## {repo}: {change.path}" + ("" if status == "changed" else f"\n({status})")


def block(repo: str, summary: FileSummary, room: int) -> str:
    """Rows that are too long lose their last names, so that every kind of change is still told."""
    rows = list(_rows(summary.differences))
    if not summary.is_complete:
        rows.append("(parts do not parse, so definitions may be missing or wrongly listed)")
    if not summary.differences and (remark := _remark(summary)):
        rows.append(f"({remark})")
    while rows and size("\n".join(rows)) > room and (longest := max(map(len, rows))) > 80:
        rows = [_shortened(row, longest * 3 // 4) for row in rows]
    if len(kept := fitting(rows, room)) < len(rows):
        kept.append(f"({plural(len(rows) - len(kept), 'more row')}; ask with `symbol`, or with `path` for the diff)")
    return "\n".join([header(repo, summary.change), *kept])


def _shortened(row: str, length: int) -> str:
    ending = " … (ask with `path` for the diff)"
    return row if len(row) <= length else clipped(row, max(length - len(ending), 20)).rstrip("…") + ending


def _rows(differences: Sequence[Difference]) -> Iterator[str]:
    for what in get_args(What):
        group = [each for each in differences if each.what == what]
        if what in ("new signature", "added"):
            spelled = _to_spell_out(group)
            yield from (printable(f"{what}: {_with_signatures(each)}") for each in spelled)
            group = [each for each in group if each not in spelled]
        for path in dict.fromkeys(each.other_path for each in group):
            label = {"moved out": f"moved to {path}", "moved in": f"moved from {path}"}.get(what, what)
            names = dict.fromkeys(_name(each) for each in group if each.other_path == path)
            yield printable(f"{label}: {', '.join(names)}")


def _to_spell_out(group: Sequence[Difference]) -> Sequence[Difference]:
    """Of many, the public ones with new parameters. The others are only named."""
    if len(group) <= _FEW_SIGNATURES:
        return group
    public = [each for each in group if not re.search(r"(?:^|\.)_(?!_\w+__)", each.declaration.name)]
    return [each for each in public if each.has_new_parameters][:_MOST_SIGNATURES]


def _name(difference: Difference) -> str:
    remarks = [plural(difference.members, "member")] if difference.members else []
    if difference.what in ("moved in", "moved out", "renamed") and difference.has_new_signature:
        remarks.append("new signature")
    name = difference.declaration.name
    if difference.what == "renamed" and difference.old:
        name = f"{difference.old.name} → {name}"
    return f"{name} ({', '.join(remarks)})" if remarks else name


def _with_signatures(difference: Difference) -> str:
    definition = difference.declaration.definition
    members = plural(difference.members, "member") if difference.members else ""
    place = ", ".join(filter(None, [definition.container, f"line {definition.line}", members]))
    if difference.old is None:
        return f"{definition.signature} ({place})"
    old = difference.old.definition
    if old.signature == definition.signature:  # they differ only past the point where they were shortened
        return f"{definition.whole_signature} ({place}); was: {old.whole_signature}"
    return f"{definition.signature} ({place}); was: {old.signature}"


def _remark(summary: FileSummary) -> str:
    """What to say of a file in which no definition changed."""
    status = summary.change.status
    if summary.kind is not FileKind.TEXT:
        return _NOT_TEXT.get(summary.kind, "skipped, so not compared")
    if status in ("added", "removed"):
        return plural(summary.lines_added + summary.lines_removed, "line")
    if summary.text_change == "none" and status == "moved":
        return ""
    if summary.text_change in _SMALL_CHANGES:
        return _SMALL_CHANGES[summary.text_change]
    counts = f"+{summary.lines_added} -{summary.lines_removed} lines"
    return f"{counts}, outside any definition" if summary.is_parsed and summary.is_complete else counts


def pair_facts(pair: Pair) -> dict[str, Any]:
    base, head = (side._asdict() if side else None for side in (pair.base, pair.head))
    return {"repo": str(pair.name), "base": base, "head": head, "from_merge_base": pair.is_from_merge_base}


def file_facts(summary: FileSummary) -> dict[str, Any]:
    definitions = [
        {
            "name": each.declaration.name,
            "old_name": each.old and each.old.name,
            "kind": each.declaration.definition.kind,
            "line": each.declaration.definition.line,
            "change": each.what,
            "members": each.members,
            "old_signature": each.old and each.old.definition.signature,
            "new_signature": each.new and each.new.definition.signature,
            "other_path": each.other_path,
        }
        for each in summary.differences
    ]
    change = summary.change
    return {
        "path": change.path,
        "old_path": change.old.path if change.old else None,
        "status": change.status,
        "lines_added": summary.lines_added,
        "lines_removed": summary.lines_removed,
        "remark": "" if definitions else _remark(summary),
        "has_syntax_errors": not summary.is_complete,
        "definitions": definitions,
    }
