"""The replies of `compare_versions` that hold a unified diff. Their `offset` counts its lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from acdc_mcp.history.api import Pair
from acdc_mcp.history.diff.comparisons import Change
from acdc_mcp.history.diff.patches import Patch
from acdc_mcp.history.diff.review import Diff, FileDiff
from acdc_mcp.history.diff.summaries import FileSummary
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, quoted
from acdc_mcp.replies.change_list import HEADLINE_BYTES, block, count_of_files, file_facts, header, pair_facts, span
from acdc_mcp.replies.layout import CUT_NOTE, fit_notes, fitting, paging, size
from acdc_mcp.replies.reply import Reply, page_facts

_LONGEST_LINE = 500


def symbol_diff_reply(
    pair: Pair, symbol: str, patches: Sequence[Patch], offset: int, notes: Sequence[Note], reply_size: int
) -> Reply:
    moves = [f"from {old.path} to {new.path}" for (old, new), _ in patches if old and new and old.path != new.path]
    files = [FileDiff(each.counted_in(FileSummary(each.change)), each.lines) for each in patches if each.lines]
    if files:
        headline = f"{quoted(symbol)} changed {span(pair)}"
    elif moves:
        headline = f"{quoted(symbol)} was moved unchanged {span(pair)}: {', '.join(moves[:3])}"
    elif patches:
        headline = f"{quoted(symbol)} is unchanged {span(pair)}"
    else:
        headline = f"No file that changed {span(pair)} defines {quoted(symbol)}: it is unchanged, or in neither"
    return _page(pair, headline, Diff(files), offset, notes, reply_size)


def diff_reply(
    pair: Pair, changes: Sequence[Change], diff: Diff, offset: int, notes: Sequence[Note], reply_size: int
) -> Reply:
    reply = _page(pair, count_of_files(pair, changes), diff, offset, notes, reply_size)
    return replace(reply, is_empty=not changes).with_facts(total_files=len(changes))


def _page(pair: Pair, headline: str, diff: Diff, offset: int, notes: Sequence[Note], reply_size: int) -> Reply:
    """A file with no lines to show takes one row, in which a remark says why."""
    rows = [(file, line) for file in diff.files for line in file.lines or [""]]

    def texts() -> Iterator[str]:
        previous = None
        for file, line in rows[offset:]:
            text = printable(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…")
            if file is not previous:
                text = f"{_top(str(pair.name), file, offset == 0, reply_size // 4)}\n{text}".removesuffix("\n")
            previous = file
            yield text

    most_notes = fit_notes([*notes, CUT_NOTE], reply_size)
    room = reply_size - HEADLINE_BYTES - size(headline) - sum(map(size, most_notes))
    shown = fitting(texts(), room)
    page = rows[offset : offset + len(shown)]
    if any(len(line) > _LONGEST_LINE for _, line in page):
        notes = [*notes, CUT_NOTE]
    total = len(rows) if diff.is_whole else len(rows) + 1  # so that the last page that was made points to the next
    if any(file.lines for file in diff.files) or len(shown) < total:
        length = plural(len(rows), "line") if diff.is_whole else f"over {len(rows)} lines"
        headline += f", in {length} of diff{paging(offset, len(shown), total)}"
    else:
        headline += "."
    files = []
    for _, group in groupby(page, key=lambda row: id(row[0])):
        (file, *_), lines = zip(*group, strict=True)
        files.append({**file_facts(file.summary), "generated": file.is_generated, "diff": list(filter(None, lines))})
    facts = {
        **pair_facts(pair),
        **page_facts(offset, len(shown), total),
        "total": total if diff.is_whole else None,
        "files": files,
        "diff": [line for _, line in page if line],
    }
    return Reply(headline, fit_notes(notes, reply_size), body="\n".join(shown), facts=facts, is_empty=not rows)


def _top(repo: str, file: FileDiff, is_first_page: bool, room: int) -> str:
    summary = file.summary
    if file.is_generated:
        counts = f"+{summary.lines_added} -{summary.lines_removed} lines"
        return f"{header(repo, summary.change)}\n(generated: {counts}; ask with `path` for the diff)"
    if not file.lines or (summary.differences and is_first_page):
        return block(repo, summary, room)
    return header(repo, summary.change)
