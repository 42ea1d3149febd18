"""Gets from one server the files that a call needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from acdc_mcp.index.documents import Document, FileKind, read_document
from acdc_mcp.printable import printable_path
from acdc_mcp.search.boolean.expression import parse_boolean
from acdc_mcp.search.ranked.query import parse_query
from acdc_mcp.zoekt import dialect, needs
from acdc_mcp.zoekt.client import NOT_INDEXED, Answer, File
from acdc_mcp.zoekt.session import Session
from acdc_mcp.zoekt.shortlist import shortlist

MOST_PATHS = 20_000
MOST_READ = 300
_FEW = 60
"""Up to this many matching files are read, and ordered by their text. More are ordered by their paths alone."""


@dataclass(frozen=True)
class Haul:
    """Files without content are known to match, and are read only if they are shown."""

    files: list[File]
    gap: str = ""
    """What may be missing, in words that follow the server's name."""
    files_by_term: Mapping[bytes, int] = field(default_factory=dict)


def fetch(session: Session, need: needs.Need, size: int) -> Haul:
    match need:
        case needs.Ranked():
            best = shortlist(session, parse_query(need.query, lambda word, is_terse: is_terse), size)
            gap = f"gave its {len(best.files)} likeliest files to rank, so the count leaves out its other matches"
            return Haul(session.read(best.files), "" if best.is_whole else gap, best.files_by_term)
        case needs.Exact():
            answer = session.paths(dialect.exact(need), MOST_PATHS)
            return Haul(session.read(answer.files) if len(answer.files) <= _FEW else answer.files, _gap(answer))
        case needs.Boolean():
            answer = session.paths(dialect.boolean(parse_boolean(need.query)) or dialect.ANY_FILE, MOST_READ)
            return Haul(session.read(answer.files), _gap(answer))
        case needs.Names():
            likely = session.sample(dialect.either(map(dialect.declaration, need.names)), MOST_READ // 8).files
            answer = session.paths(dialect.either(map(dialect.name, need.names)), MOST_READ)
            return Haul(session.read(list(dict.fromkeys([*likely, *answer.files]))), _gap(answer))
        case needs.Paths():
            name = need.path.strip().replace("\\", "/").rstrip("/").rpartition("/")[2]
            choices = [dialect.filters("", need.path), dialect.atom("file", f"(?:^|/){dialect.escaped(name)}$")]
            answer = session.paths(
                dialect.either(choices) if all([name, *choices]) else dialect.ANY_FILE, 5 * MOST_PATHS
            )
            return Haul(answer.files, _gap(answer))


def _gap(answer: Answer) -> str:
    if answer.is_cut:
        return "stopped at a limit of matches or of time, so some of its files are missing. Add a filter"
    if answer.total > len(answer.files):
        return f"has {answer.total} such files, and only {len(answer.files)} were searched. Add a filter"
    return ""


def as_document(file: File) -> Document:
    path, content = printable_path(file.path.encode(errors="replace")), file.content or b""
    if content.startswith(NOT_INDEXED.encode()) and len(content) < 80:
        is_tiny = b"too few" in content
        return Document(
            path, 0, FileKind.BINARY if b"binary" in content else FileKind.TEXT if is_tiny else FileKind.UNREADABLE
        )
    return read_document(path, content)
