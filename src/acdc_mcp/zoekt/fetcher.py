"""Gets from one server the files that a request needs."""

from collections.abc import Mapping
from dataclasses import field

from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.notes import Note
from acdc_mcp.printable import printable_path
from acdc_mcp.records import Record
from acdc_mcp.search.boolean.expression import parse_boolean
from acdc_mcp.search.external import Boolean, Exact, ExternalQuery, Names, Paths, Ranked
from acdc_mcp.search.ranked.query import parse_query
from acdc_mcp.zoekt import dialect
from acdc_mcp.zoekt.client import ZoektFile
from acdc_mcp.zoekt.session import Session
from acdc_mcp.zoekt.shortlist import shortlist

MOST_PATHS = 20_000
MOST_READ = 300
_FEW = 60
"""Up to this many matching files are read, and ordered by their text. More are ordered by their paths alone."""


class Fetched(Record):
    """Files without content are known to match, and are read only if they are shown."""

    files: list[ZoektFile]
    omission: Note | None = None
    files_by_term: Mapping[bytes, int] = field(default_factory=dict)


def fetch(session: Session, query: ExternalQuery, *, needs_text: bool) -> Fetched:
    server = session.client.label
    match query:
        case Ranked():
            best = shortlist(session, parse_query(query.query, lambda word, is_terse: is_terse))
            count = len(best.files)
            note = f"Zoekt at {server} gave its {count} likeliest files to rank, so the count leaves out the others."
            return Fetched(session.read(best.files), None if best.is_whole else note, best.files_by_term)
        case Exact():
            matches = session.paths(dialect.exact(query), MOST_PATHS)
            files = session.read(matches.files) if len(matches.files) <= _FEW else matches.files
        case Boolean():
            matches = session.paths(dialect.boolean(parse_boolean(query.query)) or dialect.ANY_FILE, MOST_READ)
            files = session.read(matches.files)
        case Names():
            declaring = session.sample(dialect.either(map(dialect.declaration, query.names)), MOST_READ // 8).files
            matches = session.paths(dialect.either(map(dialect.name, query.names)), MOST_READ)
            files = session.read(list(dict.fromkeys([*declaring, *matches.files])))
        case Paths():
            matches = session.paths(dialect.paths(query.path), MOST_READ if needs_text else 5 * MOST_PATHS)
            files = session.read(matches.files) if needs_text else matches.files
    omission = None
    if matches.is_cut:
        omission = f"Zoekt at {server} stopped at a limit of matches or of time, so some files are missing."
    elif matches.total > len(matches.files):
        omission = f"Zoekt at {server} has {matches.total} such files, and only {len(matches.files)} were searched."
    return Fetched(files, omission)


def as_document(file: ZoektFile) -> Document:
    path, content = printable_path(file.path.encode(errors="replace")), file.content or b""
    if content.startswith(dialect.NOT_INDEXED.encode()) and len(content) < 80:
        if b"too few" in content:  # under three bytes, which is too short for a trigram
            return Document(path, 0, FileKind.TEXT)
        return Document(path, 0, FileKind.BINARY if b"binary" in content else FileKind.UNREADABLE)
    return read_document(path, content)
