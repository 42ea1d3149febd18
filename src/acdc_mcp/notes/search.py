"""Notes on searching, reading and listing files."""

from enum import Enum, auto

from acdc_mcp.notes import Note


class LargeFilesSkipped(Note):
    paths: tuple[str, ...]
    size_limit: int
    is_limit_raised: bool
    """Whether the setting is higher than the limit that the index was built under."""


class UnreadableFiles(Note):
    paths: tuple[str, ...]


class FilesInLfs(Note):
    paths: tuple[str, ...]


class EveryFileSkipped(Note):
    pass


class NothingPassesFilters(Note):
    pass


class LargeFileUnread(Note):
    error: str


class LargeFileInPieces(Note):
    path: str
    piece_bytes: int


class LargePatternInPieces(Note):
    spans_lines: bool
    longest_match: int


class OnlyInPackages(Note):
    pass


class AlsoInPackages(Note):
    files_by_package: tuple[tuple[str, int], ...]
    """The package with most files first."""


class GlobAlsoInPackages(Note):
    files: int


class QuotesMustOccur(Note):
    pass


class Respelled(Note):
    typed: str
    searched: str


class LackingWords(Note):
    words: tuple[str, ...]


class BooleanUnfinished(Note):
    pass


class NotAnOperator(Note):
    word: str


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


class Misreading(Note):
    """What the query may have meant. Each argument is empty if it stays as it was."""

    habit: Habit
    query: str
    mode: str
    ignores_case: bool
    files: int
    """How many match it."""
    is_count_partial: bool


class FramesNotIndexed(Note):
    paths: tuple[str, ...]


class FramesLeftOut(Note):
    files: int


class OtherVersionInstalled(Note):
    """A path names a version of a package that is not the one in the index."""

    named_version: str
    package: str
    path: str


class ChangedSinceTraceback(Note):
    path: str
    function: str
    traced_line: int
    shown_line: int
    """Where the frame's statement or function is now. It is `traced_line` if neither was found."""


class PathEndsWithFile(Note):
    pass


class DefinitionsInOneBlock(Note):
    block_bytes: int


class UnconfirmedDefinition(Note):
    pass


class LongDefinition(Note):
    name: str
    first_line: int
    last_line: int


class NotebookCells(Note):
    pass


class BrokenNotebook(Note):
    path: str


class PartialOutline(Note):
    pass


class GuessedOutline(Note):
    has_parser: bool
