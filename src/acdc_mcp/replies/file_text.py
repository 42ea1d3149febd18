"""The reply of `read_file`."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from acdc_mcp import symbols
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.names import Kind, Name
from acdc_mcp.printable import clipped, printable, quoted
from acdc_mcp.replies.file_list import skip_reason
from acdc_mcp.replies.layout import NOT_UTF8, fit_notes, size
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.navigation.lookup import GUESSED, definitions_in

_HEADLINE_BYTES = 250


class Wanted(NamedTuple):
    start_line: int
    end_line: int
    symbol: str


def read_reply(
    repo: Name, commit: str, document: Document, asked: Wanted, notes: Sequence[str], reply_size: int
) -> Reply:
    if reason := skip_reason(document):
        raise UsageError(f"{document.path} is not indexed: {reason}.")
    lines = document.text.split(b"\n")[:-1]
    notes = [*notes, *[NOT_UTF8] * (document.kind is FileKind.NOT_UTF8)]
    wanted = _wanted_lines(repo, document, len(lines), asked, notes)
    shown_notes, header = fit_notes(notes, reply_size), f"## {repo}: {document.path}"
    room = reply_size - _HEADLINE_BYTES - sum(map(size, [*shown_notes, "", header]))
    rows: list[str] = []
    done, remark = 0, ""
    for number in wanted:
        row = (
            "--\n" if done and number > wanted[done - 1] + 1 else ""
        ) + f"{number}: {printable(lines[number - 1].decode())}"
        if size(row) > room:
            if done:
                break
            row, remark = clipped(row, max(room, 40)), f" Line {number} is cut; search_code shows any other part of it."
        rows.append(row)
        done, room = done + 1, room - size(row)
    if done < len(wanted):
        remark += f" More: start_line={wanted[done]}."
    shown = f"Lines {wanted[0]}-{wanted[done - 1]} of {len(lines)}" if done else "The file is empty"
    return Reply(f"{shown}, {_origin(repo, commit)}.{remark}", shown_notes, body="\n".join([header, *rows]))


def _origin(repo: Name, commit: str) -> str:
    return {Kind.WORKSPACE: "as it is on disk", Kind.PACKAGE: "as installed"}.get(repo.kind, f"at commit {commit[:12]}")


def _wanted_lines(repo: Name, document: Document, count: int, asked: Wanted, notes: list[str]) -> Sequence[int]:
    first = max(asked.start_line, 1)
    if first > max(count, 1):
        raise UsageError(f"`start_line` is past the end: {document.path} has {count} lines.")
    if 0 < asked.end_line < first:
        raise UsageError("`end_line` comes before `start_line`. Swap them, or omit `end_line` to read on.")
    in_range = range(first, min(asked.end_line or count, count) + 1)
    if not asked.symbol:
        return in_range
    found = _definitions(repo, document, asked.symbol)
    if any(each.kind == GUESSED for each in found):
        notes.append("No parser confirmed this definition: it is a word match, and its end is judged by indentation.")
    wanted = sorted({n for each in found for n in range(each.first_line, each.last_line + 1) if n in in_range})
    if not wanted:
        raise UsageError(f"{quoted(asked.symbol)} is at line {found[0].line}, outside the range. Omit the range.")
    return wanted


def _definitions(repo: Name, document: Document, symbol: str) -> list[symbols.Definition]:
    name = symbols.QualifiedName.parse(symbol)
    if name.name and " " not in symbol and (found := definitions_in(repo, document, name)):
        return found
    outline = symbols.outline(document.typed_path, document.text)
    every = outline.definitions if outline else ()
    title = symbol.lstrip("# ").casefold()
    if headings := [each for each in every if each.kind == "heading" and each.name.casefold() == title]:
        return headings
    if name.name and " " in symbol and (found := definitions_in(repo, document, name)):
        return found
    names = list(dict.fromkeys(f"{each.container}.{each.name}".lstrip(".") for each in every))
    near = [printable(each) for each, _, _ in process.extract(symbol, names, scorer=fuzz.WRatio, processor=str.lower)]
    advice = f"Near names: {', '.join(near)}. " if near else ""
    raise UsageError(f"{document.path} has no definition of {quoted(symbol)}. {advice}find_symbol looks in every file.")
