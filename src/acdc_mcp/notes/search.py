"""Notes on searching, reading and listing files."""

from dataclasses import dataclass
from enum import Enum, auto

from acdc_mcp.notes import Note


@dataclass(frozen=True)
class LargeFilesSkipped(Note):
    paths: tuple[str, ...]
    size_limit: int
    is_limit_raised: bool
    """Whether the setting is higher than the limit that the index was built under."""


@dataclass(frozen=True)
class UnreadableFiles(Note):
    paths: tuple[str, ...]


@dataclass(frozen=True)
class FilesInLfs(Note):
    paths: tuple[str, ...]


@dataclass(frozen=True)
class EveryFileSkipped(Note):
    pass


@dataclass(frozen=True)
class NothingPassesFilters(Note):
    pass


@dataclass(frozen=True)
class LargeFileUnread(Note):
    error: str


@dataclass(frozen=True)
class LargeFileInPieces(Note):
    path: str
    piece_bytes: int


@dataclass(frozen=True)
class LargePatternInPieces(Note):
    spans_lines: bool
    longest_match: int


@dataclass(frozen=True)
class OnlyInPackages(Note):
    pass


@dataclass(frozen=True)
class AlsoInPackages(Note):
    files_by_package: tuple[tuple[str, int], ...]
    """The package with most files first."""


@dataclass(frozen=True)
class GlobAlsoInPackages(Note):
    files: int


@dataclass(frozen=True)
class QuotesMustOccur(Note):
    pass


@dataclass(frozen=True)
class Respelled(Note):
    typed: str
    searched: str


@dataclass(frozen=True)
class LackingWords(Note):
    words: tuple[str, ...]


@dataclass(frozen=True)
class BooleanUnfinished(Note):
    pass


@dataclass(frozen=True)
class NotAnOperator(Note):
    word: str


@dataclass(frozen=True)
class MatchesByParts(Note):
    identifier: str


class Habit(Enum):
    """A way to write a pattern that means something else here."""

    GREP_ESCAPES = auto()
    GREP_BASIC_SYNTAX = auto()
    DOUBLED_BACKSLASH = auto()
    BARE_NAMED_CLASS = auto()
    OPEN_REPEAT = auto()
    SLASHES = auto()
    VIM_VERY_MAGIC = auto()
    CARRIAGE_RETURN = auto()
    UNICODE_WORD_EDGE = auto()
    COMPOSED_ACCENT = auto()
    GLOB_AS_REGEX = auto()
    ACROSS_LINES = auto()
    INLINE_FILTER = auto()
    QUOTES = auto()
    COMMAND_OPTIONS = auto()
    BOOLEAN_OPERATORS = auto()
    LITERAL_AS_REGEX = auto()
    REGEX_AS_LITERAL = auto()
    GLOB_AS_LITERAL = auto()
    INDENTED_LINES = auto()
    LETTER_CASE = auto()


@dataclass(frozen=True)
class Misreading(Note):
    """What the query may have meant. Each argument is empty if it stays as it was."""

    habit: Habit
    query: str
    mode: str
    ignores_case: bool
    files: int
    """How many match it."""
    is_count_partial: bool


@dataclass(frozen=True)
class FramesNotIndexed(Note):
    paths: tuple[str, ...]


@dataclass(frozen=True)
class FramesLeftOut(Note):
    files: int


@dataclass(frozen=True)
class OtherVersionInstalled(Note):
    """A path names a version of a package that is not the one in the index."""

    named_version: str
    package: str
    path: str


@dataclass(frozen=True)
class ChangedSinceTraceback(Note):
    path: str
    function: str
    traced_line: int
    shown_line: int
    """Where the frame's statement or function is now. It is `traced_line` if neither was found."""


@dataclass(frozen=True)
class PathEndsWithFile(Note):
    pass


@dataclass(frozen=True)
class DefinitionsInOneBlock(Note):
    block_bytes: int


@dataclass(frozen=True)
class UnconfirmedDefinition(Note):
    pass


@dataclass(frozen=True)
class LongDefinition(Note):
    name: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class NotebookCells(Note):
    pass


@dataclass(frozen=True)
class BrokenNotebook(Note):
    path: str


@dataclass(frozen=True)
class PartialOutline(Note):
    pass


@dataclass(frozen=True)
class GuessedOutline(Note):
    has_parser: bool
