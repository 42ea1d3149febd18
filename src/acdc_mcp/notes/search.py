"""Notes on searching, reading and listing files."""

from collections.abc import Sequence
from enum import Enum, auto

from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, quoted, some

_MOST_PATHS = 2
_MOST_PACKAGES = 6
_MOST_WORDS = 8


class LargeFilesSkipped(Note):
    paths: tuple[str, ...]
    size_limit: int
    is_limit_raised: bool
    """Whether the setting is higher than the limit that the index was built under."""

    def sentence(self) -> str:
        return (
            f"{plural(len(self.paths), 'file')} skipped as too large (over {self.size_limit} bytes) and not searched: "
            f'{_some(self.paths)}. search_code with mode="literal" and large_files=true reads them.'
            + (" The next sync applies the higher limit." if self.is_limit_raised else "")
        )


class UnreadableFiles(Note):
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return f"{plural(len(self.paths), 'file')} could not be read: {_some(self.paths)}. Check the permissions."


class FilesInLfs(Note):
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"The content of {plural(len(self.paths), 'file')} is in Git LFS, and was not searched: "
            f"{_some(self.paths)}."
        )


class EveryFileSkipped(Note):
    def sentence(self) -> str:
        return "Every file that could match is skipped. list_files gives the reason for each."


class NothingPassesFilters(Note):
    def sentence(self) -> str:
        return "No indexed file passes the `path` and `extension` filters. list_files shows what there is."


class LargeFileUnread(Note):
    error: str

    def sentence(self) -> str:
        return self.error


class LargeFileInPieces(Note):
    path: str
    piece_bytes: int

    def sentence(self) -> str:
        return (
            f"{self.path} was searched in pieces of {self.piece_bytes >> 20} MB, so a match across two pieces is "
            "missed. Search for a shorter part of it."
        )


class LargePatternInPieces(Note):
    spans_lines: bool
    longest_match: int

    def sentence(self) -> str:
        return (
            f"This pattern is so large that long {'files' if self.spans_lines else 'lines'} were searched in "
            f"pieces, so a match of over {self.longest_match} bytes may be missing. A shorter pattern, or one with "
            "lower repeat counts, reads them whole."
        )


class OnlyInPackages(Note):
    def sentence(self) -> str:
        return "Own code has no match, so these are in installed packages."


class AlsoInPackages(Note):
    files_by_package: tuple[tuple[str, int], ...]
    """The package with most files first."""

    def sentence(self) -> str:
        counts = self.files_by_package
        named = some([f"{package} ({files})" for package, files in counts], _MOST_PACKAGES)
        return (
            f"Also in {plural(sum(files for _, files in counts), 'file')} of installed packages: {named}. "
            'Name one in `repo`, or all with repo="pkg:".'
        )


class GlobAlsoInPackages(Note):
    files: int

    def sentence(self) -> str:
        return f'It also matches {plural(self.files, "file")} of installed packages. Use repo="pkg:".'


class QuotesMustOccur(Note):
    def sentence(self) -> str:
        return "Quoted text must occur as it stands. Without the quotes, its words are searched."


class Respelled(Note):
    typed: str
    searched: str

    def sentence(self) -> str:
        return f"{quoted(self.typed)} occurs nowhere, so {quoted(self.searched)} was searched in its place."


class LackingWords(Note):
    words: tuple[str, ...]

    def sentence(self) -> str:
        words = ", ".join(map(quoted, self.words[:_MOST_WORDS]))
        return f"None of these files holds {words}. They match only the other words."


class BooleanUnfinished(Note):
    def sentence(self) -> str:
        return "A boolean query that is cut short could show files that it should leave out, so none is shown."


class NotAnOperator(Note):
    word: str

    def sentence(self) -> str:
        return f"{quoted(self.word)} was searched as it stands. The operators are AND, OR and NOT, in capitals."


class MatchesByParts(Note):
    identifier: str

    def sentence(self) -> str:
        return (
            f"{self.identifier[:80]} also matches files that hold its parts apart. For the exact text, "
            "put it in quotes."
        )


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

    def sentence(self) -> str:
        how = f"`{clipped(printable(self.query), 200)}`" if self.query else "The same query"
        if self.mode:
            how += f' with mode="{self.mode}"'
        if self.ignores_case:
            how += " with case_sensitive=false"
        if self.files:
            outcome = f"matches {'at least ' if self.is_count_partial else ''}{plural(self.files, 'file')}"
        else:
            outcome = "may be what you meant" if self.is_count_partial else "matches nothing either"
        return f"{_HABITS[self.habit]} {how} {outcome}."


class FramesNotIndexed(Note):
    paths: tuple[str, ...]

    def sentence(self) -> str:
        return (
            f"Frames in {plural(len(self.paths), 'file')} outside what was searched are left out: {_some(self.paths)}."
        )


class FramesLeftOut(Note):
    files: int

    def sentence(self) -> str:
        return f"The outermost frames, in {plural(self.files, 'more file')}, are left out. Search for them alone."


class OtherVersionInstalled(Note):
    """A path names a version of a package that is not the one in the index."""

    named_version: str
    package: str
    path: str

    def sentence(self) -> str:
        return (
            f"The path is in version {printable(self.named_version)}, and the one here is {self.package}, whose "
            f'lines may differ. read_file with repo="{self.package}" and path="{self.path}" reads that one.'
        )


class ChangedSinceTraceback(Note):
    path: str
    function: str
    traced_line: int
    shown_line: int
    """Where the frame's statement or function is now. It is `traced_line` if neither was found."""

    def sentence(self) -> str:
        subject = f"`{printable(self.function)}`" if self.function else "its statement"
        outcome = "" if self.shown_line == self.traced_line else f" Line {self.shown_line} is shown in its place."
        return (
            f"{self.path} has changed since the traceback: "
            f"line {self.traced_line} no longer matches {subject}.{outcome}"
        )


class PathEndsWithFile(Note):
    def sentence(self) -> str:
        return "No file has that whole path, so the one that ends it was read."


class DefinitionsInOneBlock(Note):
    block_bytes: int

    def sentence(self) -> str:
        return f"Definitions were looked for only in the {self.block_bytes >> 20} MB around `start_line`."


class UnconfirmedDefinition(Note):
    def sentence(self) -> str:
        return "No parser confirmed this definition: it is a word match, and its end is judged by indentation."


class LongDefinition(Note):
    name: str
    first_line: int
    last_line: int

    def sentence(self) -> str:
        return f"{printable(self.name)} spans lines {self.first_line}-{self.last_line}, so only a part of it is shown."


class NotebookCells(Note):
    def sentence(self) -> str:
        return "These are the notebook's cells, without outputs. `# %% N` starts cell N."


class BrokenNotebook(Note):
    path: str

    def sentence(self) -> str:
        return f"{self.path} is not a valid notebook, so it is read as plain text and not as cells."


class PartialOutline(Note):
    def sentence(self) -> str:
        return "Parts of this file do not parse or were not reached, so definitions may be missing."


class GuessedOutline(Note):
    has_parser: bool

    def sentence(self) -> str:
        problem = "This file does not parse" if self.has_parser else "This language has no parser here"
        return f"{problem}, so these are word matches: lines that look like definitions."


_HABITS = {
    Habit.GREP_ESCAPES: (
        r"Unlike in grep, `\|`, `\<` and `\>` are plain characters here: write `|` for or, and `\b` for a word's edge."
    ),
    Habit.GREP_BASIC_SYNTAX: "Unlike in grep, `| ( ) { } + ?` are operators here, and a backslash makes them plain.",
    Habit.DOUBLED_BACKSLASH: "A doubled backslash matches a backslash.",
    Habit.BARE_NAMED_CLASS: "A named class needs two pairs of brackets.",
    Habit.OPEN_REPEAT: "A repeat needs its lower count here.",
    Habit.SLASHES: "Slashes around a regex, and flags after it, are plain text.",
    Habit.VIM_VERY_MAGIC: r"`\v` is a vertical tab here, and Vim's very magic syntax is the default.",
    Habit.CARRIAGE_RETURN: "Lines are searched without the carriage return that ends them.",
    Habit.UNICODE_WORD_EDGE: r"`\b` knows only ASCII letters.",
    Habit.COMPOSED_ACCENT: "An accented letter is stored as one character or as two, and a regex tells them apart.",
    Habit.GLOB_AS_REGEX: "`*` repeats the character before it, and any text is `.*`.",
    Habit.ACROSS_LINES: r"A match stays within one line unless the regex has `\n` in it.",
    Habit.INLINE_FILTER: (
        "An exact query has no filters such as `path:` or `lang:`. Use the arguments `path`, `extension` and `repo`."
    ),
    Habit.QUOTES: "Quotes around an exact query are searched for too.",
    Habit.COMMAND_OPTIONS: "A command's options are searched for as text.",
    Habit.BOOLEAN_OPERATORS: 'AND, OR and NOT are plain text here, and operators with mode="boolean".',
    Habit.LITERAL_AS_REGEX: "In a regex, `$ ^ * + ? ( [ { \\` are operators.",
    Habit.REGEX_AS_LITERAL: "A literal has no operators or escapes.",
    Habit.GLOB_AS_LITERAL: "A literal has no wildcards.",
    Habit.INDENTED_LINES: "The space around the line breaks differs.",
    Habit.LETTER_CASE: "Letter case differs.",
}


def _some(paths: Sequence[str]) -> str:
    named = ", ".join(printable(path[-160:]) for path in paths[:_MOST_PATHS])
    return f"{named} and others" if paths[_MOST_PATHS:] else named
