"""Finds the file and line of each frame, and notices where the code has changed since the traceback was printed."""

import re
from collections.abc import Sequence
from dataclasses import field
from itertools import groupby

from acdc_mcp.budget import Budget
from acdc_mcp.index.documents import Document
from acdc_mcp.names import SourceKind
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, some_paths
from acdc_mcp.records import Record
from acdc_mcp.search.paths import FilesMeant, files_meant, normalised
from acdc_mcp.search.scope import Scope
from acdc_mcp.search.tracebacks.frames import Frame

_MOST_FILES = 30
_MOST_LINES_A_FILE = 8
_MOST_ALIKE = 2
"""A path that fits more files than this equally well points at none."""
_MOST_COMPARED = 50


class LocatedFrames(Record, frozen=False):
    lines_by_doc: dict[int, list[int]] = field(default_factory=dict)
    """Own code first. Files, and the lines of each, are innermost first."""
    notes: list[Note] = field(default_factory=list)


def locate(scope: Scope, frames: Sequence[Frame], budget: Budget) -> LocatedFrames:
    frames_by_path: dict[str, list[Frame]] = {}
    for frame in dict.fromkeys(frames):
        frames_by_path.setdefault(frame.path, []).append(frame)
    located, unknown = LocatedFrames(), []
    frames_by_doc: dict[int, list[Frame]] = {}
    for path, its_frames in frames_by_path.items():
        if budget.is_spent():
            break
        meant = _files_of(scope, its_frames)
        for doc in meant.docs:
            frames_by_doc.setdefault(doc, []).extend(its_frames)
        if not meant.docs:
            unknown.append(path)
        if meant.other_version and not located.notes:
            located.notes.append(meant.other_version)
    docs = sorted(frames_by_doc, key=lambda doc: scope.corpus.name_of(doc).kind is SourceKind.PACKAGE)
    for doc in docs[:_MOST_FILES]:
        if not budget.is_spent():
            located.lines_by_doc[doc] = _lines_of(scope.corpus.document(doc), frames_by_doc[doc], located.notes)
    if docs[_MOST_FILES:]:
        located.notes.append(
            f"The outermost frames, in {plural(len(docs) - _MOST_FILES, 'more file')}, are left out. "
            "Search for them alone."
        )
    if unknown:
        located.notes.append(
            f"Frames in {plural(len(unknown), 'file')} outside what was searched are left out: {some_paths(unknown)}."
        )
    return located


def _files_of(scope: Scope, frames: list[Frame]) -> FilesMeant:
    """The files that these frames, which share a path, can be in."""
    first = frames[0]
    meant = FilesMeant([]) if first.is_in_package_folder else files_meant(scope, normalised(first.path))
    docs = meant.docs
    if first.is_in_package_folder:
        docs = _in_jvm_package(scope, first.path)
    elif not docs and not meant.is_installed:
        docs = _sharing_an_ending(scope, frames)
    docs = [doc for doc in docs if scope.mask[doc]]
    if docs[1:]:
        doubts = {doc: _count_changes(scope.corpus.document(doc), frames) for doc in docs[:_MOST_COMPARED]}
        docs = [doc for doc, count in doubts.items() if count == min(doubts.values())]
    return FilesMeant([] if docs[_MOST_ALIKE:] else docs, meant.is_installed, meant.other_version)


def _in_jvm_package(scope: Scope, path: str) -> list[int]:
    """Kotlin and Scala need not keep a file in its package's folder, so the file's own declaration decides."""
    folder, _, name = path.rpartition("/")
    docs = scope.docs_ending(path) if folder else []
    if not docs:
        for doc in scope.docs_ending(name)[:_MOST_COMPARED]:
            declared = re.findall(rb"(?m)^package ([\w.]+)", scope.corpus.document(doc).text)
            if b".".join(declared).decode() == folder.replace("/", "."):
                docs.append(doc)
    return [doc for doc in docs if scope.corpus.name_of(doc).kind is not SourceKind.PACKAGE] or docs


def _sharing_an_ending(scope: Scope, frames: list[Frame]) -> list[int]:
    """For a program that was built or deployed from a subfolder, so that only the ends of the two paths agree.

    The file must end with all of a relative path. Otherwise it must define the frames' functions.
    """
    parts = normalised(frames[0].path).split("/")[:0:-1]
    is_relative = not re.match(r"[/\\~]|\w+:", frames[0].path)
    names = [frame.function.encode() for frame in frames if frame.function]
    shared_by_doc = {}
    same_name = scope.own.docs_ending(parts[0]) if parts else []
    for doc in same_name:
        its_parts = scope.corpus.path(doc).split("/")[::-1]
        pairs = enumerate(zip(parts, its_parts, strict=False))
        shared = next((depth for depth, (ours, its) in pairs if ours != its), min(len(parts), len(its_parts)))
        holds_names = all(name in scope.corpus.document(doc).text for name in names)
        if (is_relative and shared == len(parts)) or (holds_names and (names or shared > 1)):
            shared_by_doc[doc] = shared
    most = max(shared_by_doc.values(), default=0)
    docs = [doc for doc, shared in shared_by_doc.items() if shared == most]
    if most == 1 and not is_relative:  # a file's name alone is weak evidence, so the lines must fit too
        return [doc for doc in docs[:_MOST_COMPARED] if not _count_changes(scope.corpus.document(doc), frames)]
    return docs


def _count_changes(document: Document, frames: list[Frame]) -> int:
    changes: list[Note] = []
    _lines_of(document, frames, changes)
    return len(changes)


def _lines_of(document: Document, frames: list[Frame], notes: list[Note]) -> list[int]:
    """The lines to show for these frames. It adds a note for each frame that no longer fits the file."""
    lines, shown = document.text.decode().split("\n")[:-1], []
    traced = list(dict.fromkeys(frame.line for frame in frames))[:_MOST_LINES_A_FILE]
    # Ruby gives a built-in method its caller's line, so a line is unchanged if any of its frames fits.
    ordered = sorted((frame for frame in frames if frame.line in traced), key=lambda frame: traced.index(frame.line))
    for number, group in groupby(ordered, key=lambda frame: frame.line):
        its_frames = list(group)
        named = [frame for frame in its_frames if frame.function] or its_frames
        moves = [_moved_to(document, lines, frame) for frame in named[-_MOST_LINES_A_FILE:]]
        if None not in moves and (moved := moves[-1]):
            subject = f"`{printable(named[-1].function)}`" if named[-1].function else "its statement"
            outcome = "" if moved == number else f" Line {moved} is shown in its place."
            notes.append(
                f"{document.path} has changed since the traceback: line {number} no longer matches {subject}.{outcome}"
            )
            number = moved
        shown.append(number)
    return [number for number in dict.fromkeys(shown) if 1 <= number <= len(lines)]


def _moved_to(document: Document, lines: list[str], frame: Frame) -> int | None:
    """None if the frame fits its line. Otherwise the line of its statement or its function, or else the nearest."""
    from acdc_mcp.languages.outlines import definitions_named

    is_in_file = frame.line <= len(lines)
    statement = frame.statement.strip()
    same_text = [number for number, line in enumerate(lines, 1) if statement and line.strip() == statement]
    outline = definitions_named(document.typed_path, document.text, frame.function) if frame.function else None
    definitions = outline.definitions if outline else ()
    spans = [range(each.first_line, each.last_line + 1) for each in definitions]
    if spans:
        same_text = [number for number in same_text if any(number in span for span in spans)]
        is_in_function = any(frame.line in span for span in spans)
    else:  # other runtimes print names that the file need not hold, such as Node's `_onTimeout` or a derived `fmt`
        is_in_function = frame.function.encode() in document.text or not document.path.endswith((".py", ".go"))
    if is_in_file and is_in_function and (not statement or frame.line in same_text):
        return None
    places = same_text or ([] if is_in_function else [each.line for each in definitions])
    return min(places, key=lambda number: abs(number - frame.line), default=min(frame.line, len(lines)))
