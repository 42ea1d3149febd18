"""The reply of `read_file`."""

from bisect import bisect_right
from collections.abc import Sequence

from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.notebooks import cell_lines
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, printable
from acdc_mcp.replies.layout import NOT_UTF8, fit_notes, size
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.reading import Passage

_HEADLINE_BYTES = 250
_SYMBOL_WINDOW = 1500
"""Characters shown of a longer line that defines the symbol, as in a minified file."""


def read_reply(repo: Name, commit: str, passage: Passage, notes: Sequence[Note], reply_size: int) -> Reply:
    text, document, wanted = passage.text, passage.text.document, passage.numbers
    is_utf8 = document.kind is not FileKind.NOT_UTF8
    cell_starts = cell_lines(document.text) if document.has_cells else []
    if any(number in wanted for number in cell_starts):
        notes = [*notes, "These are the notebook's cells, without outputs. `# %% N` starts cell N."]
    shown_notes = fit_notes(notes if is_utf8 else [*notes, NOT_UTF8], reply_size)
    header = f"## {repo}: {document.path}"
    shown, cut = _fitting_lines(passage, reply_size - _HEADLINE_BYTES - sum(map(size, [*shown_notes, "", header])))
    next_line = wanted[len(shown)] if len(shown) < len(wanted) else None
    extent = f"Lines {min(shown)}-{max(shown)} of {text.line_count}" if shown else "The file is empty"
    cell = bisect_right(cell_starts, min(shown, default=0))
    extent += f", from cell {cell}" if cell else ""
    headline = f"{extent}, {_origin(repo, commit)}."
    headline += f" Line {cut} is cut; search_code shows any other part of it." if cut else ""
    headline += f" More: start_line={next_line}." if next_line else ""
    rows = [header]
    for number, line in shown.items():
        if len(rows) > 1 and number - 1 not in shown:
            rows.append("--")
        rows.append(f"{number}: {line}")
    facts: dict[str, object] = {"repo": str(repo), "path": document.path, "commit": commit, "utf8": is_utf8}
    lines = [{"number": number, "text": line} for number, line in shown.items()]
    facts |= {"total_lines": text.line_count, "next_line": next_line, "cut_line": cut, "lines": lines}
    if cell:
        facts["cell"] = cell
    return Reply(headline, shown_notes, body="\n".join(rows), facts=facts)


def _fitting_lines(passage: Passage, room: int) -> tuple[dict[int, str], int | None]:
    """The lines by number, and the number of one that had to be cut."""
    lines = passage.text.document.text.split(b"\n")[:-1]
    shown: dict[int, str] = {}
    cut = None
    for number in passage.numbers:
        if number - passage.text.first_line >= len(lines):
            break
        line = lines[number - passage.text.first_line].decode()
        if number in passage.columns and len(line) > _SYMBOL_WINDOW:
            line, cut = _window(line, passage.columns[number]), number
        line = printable(line[: max(room, 40)])
        cost = size(f"{number}: {line}") + (3 if shown and number - 1 not in shown else 0)
        if cost > room:
            if shown:
                return shown, cut if cut in shown else None
            line, cut = clipped(line, max(room, 40) - 12), number
        shown[number], room = line, room - cost
    return shown, cut


def _window(line: str, column: int) -> str:
    start = max(0, column - 20)
    end = start + _SYMBOL_WINDOW
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def _origin(repo: Name, commit: str) -> str:
    places = {SourceKind.WORKSPACE: "as it is on disk", SourceKind.PACKAGE: "as installed"}
    return places.get(repo.kind, f"at commit {commit[:12]}" if repo.has_commit else "as released")
