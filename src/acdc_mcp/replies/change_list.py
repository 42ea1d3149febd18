"""The replies of `compare_versions`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from acdc_mcp.history.api_changes import Difference, FileSummary
from acdc_mcp.history.comparisons import Change, Contents
from acdc_mcp.history.patches import Patch
from acdc_mcp.index.documents import FileKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.layout import fit_notes, fitting, paging, size
from acdc_mcp.replies.reply import Reply, page_facts

_HEADLINE_BYTES = 150
_LATE_NOTE_BYTES = 400
"""Files are parsed while they are laid out, and that too may meet a limit."""
_LONGEST_LINE = 500
_FEW_SIGNATURES, _MOST_SIGNATURES = 3, 8
_ORDER = ("removed", "moved out", "new signature", "added", "moved in", "changed inside")
_NOT_TEXT = {
    FileKind.BINARY: "binary",
    FileKind.LINK: "a symbolic link",
    FileKind.SUBMODULE: "a submodule",
    FileKind.TOO_LARGE: "too large to compare",
    FileKind.UNREADABLE: "too large or not at hand, so not compared",
}


def changes_reply(
    repo: str,
    span: str,
    changes: Sequence[Change],
    summaries: Iterable[FileSummary],
    offset: int,
    notes: Sequence[Note | str],
    reply_size: int,
) -> Reply:
    """`summaries` start at `offset`, and `span` names the two versions."""
    taken: list[FileSummary] = []

    def blocks() -> Iterator[str]:
        for summary in summaries:
            taken.append(summary)
            yield _block(repo, summary, reply_size // 3)

    room = reply_size - _HEADLINE_BYTES - size(span) - sum(map(size, fit_notes(notes, reply_size)))
    shown = fitting(blocks(), room - min(_LATE_NOTE_BYTES, room // 4))
    statuses = Counter(change.status for change in changes)
    detail = ", ".join(f"{statuses[each]} {each}" for each in ("added", "removed", "moved") if statuses[each])
    count = f"{plural(len(changes), 'file')} changed {span}" + f" ({detail})" * bool(detail)
    facts = {**page_facts(offset, len(shown), len(changes)), "files": list(map(_facts, taken[: len(shown)]))}
    headline = count + paging(offset, len(shown), len(changes))
    return Reply(headline, fit_notes(notes, reply_size), body="\n".join(shown), facts=facts, is_empty=not changes)


def diff_reply(
    repo: str,
    headline: str,
    patches: Sequence[Patch],
    summary: FileSummary | None,
    offset: int,
    notes: Sequence[Note | str],
    reply_size: int,
) -> Reply:
    """`offset` counts the lines of the diff. The summary stands above the first page."""
    rows = [(patch.change, line) for patch in patches for line in patch.lines]
    if any(len(line) > _LONGEST_LINE for _, line in rows[offset:]):
        notes = [*notes, "… marks where a long line is cut; read_file shows more of it."]
    shown_notes = fit_notes(notes, reply_size)
    top = _block(repo, summary, reply_size // 4) if summary and not offset else ""

    def texts() -> Iterator[str]:
        previous = summary.change if summary and top else None
        for change, line in rows[offset:]:
            text = printable(line[:_LONGEST_LINE]) + "…" * (len(line) > _LONGEST_LINE)
            yield text if change == previous else f"{_header(repo, change)}\n{text}"
            previous = change

    room = reply_size - _HEADLINE_BYTES - size(headline) - size(top) - sum(map(size, shown_notes))
    shown = fitting(texts(), room)
    headline += f", in {plural(len(rows), 'line')} of diff{paging(offset, len(shown), len(rows))}" if rows else "."
    facts = page_facts(offset, len(shown), len(rows))
    facts["files"] = [_facts(summary)] if summary else [_file_facts(patch.change) for patch in patches if patch.lines]
    facts["diff"] = [line for _, line in rows[offset : offset + len(shown)]]
    body = "\n".join(filter(None, [top, *shown]))
    return Reply(headline, shown_notes, body=body, facts=facts, is_empty=not (rows or summary))


def _header(repo: str, change: Change) -> str:
    status = f"moved from {change.old.path}" if change.old and change.status == "moved" else change.status
    return f"## {repo}: {change.path}" + ("" if status == "changed" else f"\n({status})")


def _block(repo: str, summary: FileSummary, room: int) -> str:
    """Rows that are too long lose their last names, so that every kind of change is still told."""
    rows = list(_rows(summary.differences))
    if not summary.is_complete:
        rows.append("(parts do not parse, so definitions may be missing or wrongly listed)")
    if not summary.differences and (remark := _remark(summary.change, summary.contents, summary.is_parsed)):
        rows.append(f"({remark})")
    header = _header(repo, summary.change)
    while rows and size("\n".join(rows)) > room and (longest := max(map(len, rows))) > 80:
        rows = [_shortened(row, longest * 3 // 4) for row in rows]
    if len(kept := fitting(rows, room)) < len(rows):
        kept.append(f"({plural(len(rows) - len(kept), 'more row')}; ask with `symbol`, or with `path` for the diff)")
    return "\n".join([header, *kept])


def _shortened(row: str, length: int) -> str:
    ending = " … (ask with `path` for the diff)"
    return row if len(row) <= length else clipped(row, max(length - len(ending), 20)).rstrip("…") + ending


def _rows(differences: Sequence[Difference]) -> Iterator[str]:
    for what in _ORDER:
        group = [each for each in differences if each.what == what]
        if what in ("new signature", "added"):
            spelled = _worth_spelling(group)
            yield from (printable(f"{what}: {_with_signatures(each)}") for each in spelled)
            group = [each for each in group if each not in spelled]
        for path in dict.fromkeys(each.other_path for each in group):
            label = {"moved out": f"moved to {path}", "moved in": f"moved from {path}"}.get(what, what)
            names = dict.fromkeys(_name(each) for each in group if each.other_path == path)
            yield printable(f"{label}: {', '.join(names)}")


def _worth_spelling(group: Sequence[Difference]) -> Sequence[Difference]:
    """Of many, the public ones with new parameters. The others are only named."""
    if len(group) <= _FEW_SIGNATURES:
        return group
    public = [each for each in group if not re.search(r"(?:^|\.)_(?!_\w+__)", each.piece.name)]
    return [each for each in public if each.has_new_parameters][:_MOST_SIGNATURES]


def _name(difference: Difference) -> str:
    is_moved = difference.what in ("moved in", "moved out")
    remarks = [plural(difference.members, "member")] * bool(difference.members)
    remarks += ["new signature"] * (is_moved and difference.has_new_signature)
    return difference.piece.name + f" ({', '.join(remarks)})" * bool(remarks)


def _with_signatures(difference: Difference) -> str:
    definition = difference.piece.definition
    place = f"{definition.container}, line {definition.line}" if definition.container else f"line {definition.line}"
    place += f", {plural(difference.members, 'member')}" * bool(difference.members)
    before = f"; was: {difference.old.definition.signature}" if difference.old else ""
    return f"{definition.signature} ({place}){before}"


def _remark(change: Change, contents: Contents, is_parsed: bool) -> str:
    if reasons := [_NOT_TEXT[each.document.kind] for each in contents if not each.is_text]:
        return reasons[0]
    old, new = (Counter(each.document.text.split(b"\n")[:-1]) for each in contents)
    if contents.old.document.text == contents.new.document.text:
        return "only its mode, encoding or line ends" if change.status == "changed" else ""
    if change.status in ("added", "removed"):
        return plural((old + new).total(), "line")
    counts = f"+{(new - old).total()} -{(old - new).total()} lines" if old != new else "lines reordered"
    return counts + ", outside any definition" * (is_parsed and change.status == "changed")


def _file_facts(change: Change) -> dict[str, Any]:
    return {"path": change.path, "old_path": change.old.path if change.old else None, "status": change.status}


def _facts(summary: FileSummary) -> dict[str, Any]:
    definitions = [
        {
            "name": each.piece.name,
            "kind": each.piece.definition.kind,
            "change": each.what,
            "old_signature": each.old and each.old.definition.signature,
            "new_signature": each.new and each.new.definition.signature,
            "other_path": each.other_path,
        }
        for each in summary.differences
    ]
    return {**_file_facts(summary.change), "definitions": definitions}
