"""The wording of the notes in `notes/search.py`."""

from collections.abc import Sequence

from acdc_mcp.notes import search as notes
from acdc_mcp.notes.search import Habit
from acdc_mcp.printable import clipped, plural, printable, quoted
from acdc_mcp.replies.notes.wording import word

_MOST_PATHS = 2
_MOST_PACKAGES = 6
_MOST_WORDS = 8

_SENTENCES = {
    notes.EveryFileSkipped: "Every file that could match is skipped. list_files gives the reason for each.",
    notes.NothingPassesFilters: (
        "No indexed file passes the `path` and `extension` filters. list_files shows what there is."
    ),
    notes.OnlyInPackages: "Own code has no match, so these are in installed packages.",
    notes.QuotesMustOccur: "Quoted text must occur as it stands. Without the quotes, its words are searched.",
    notes.BooleanUnfinished: (
        "A boolean query that is cut short could show files that it should leave out, so none is shown."
    ),
    notes.PathEndsWithFile: "No file has that whole path, so the one that ends it was read.",
    notes.UnconfirmedDefinition: (
        "No parser confirmed this definition: it is a word match, and its end is judged by indentation."
    ),
    notes.NotebookCells: "These are the notebook's cells, without outputs. `# %% N` starts cell N.",
    notes.PartialOutline: "Parts of this file do not parse or were not reached, so definitions may be missing.",
}
"""For the notes that hold no value."""

for _kind in _SENTENCES:
    word.register(_kind, lambda note: _SENTENCES[type(note)])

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
    named = ", ".join(printable(path[-80:]) for path in paths[:_MOST_PATHS])
    return f"{named} and others" if paths[_MOST_PATHS:] else named


@word.register
def _large_files(note: notes.LargeFilesSkipped) -> str:
    return (
        f"{plural(len(note.paths), 'file')} skipped as too large (over {note.size_limit} bytes) and not searched: "
        f'{_some(note.paths)}. search_code with mode="literal" and large_files=true reads them.'
        + (" The next sync applies the higher limit." if note.is_limit_raised else "")
    )


@word.register
def _unreadable(note: notes.UnreadableFiles) -> str:
    return f"{plural(len(note.paths), 'file')} could not be read: {_some(note.paths)}. Check the permissions."


@word.register
def _in_lfs(note: notes.FilesInLfs) -> str:
    return f"The content of {plural(len(note.paths), 'file')} is in Git LFS, and was not searched: {_some(note.paths)}."


@word.register
def _large_file_unread(note: notes.LargeFileUnread) -> str:
    return note.error


@word.register
def _file_in_pieces(note: notes.LargeFileInPieces) -> str:
    return (
        f"{note.path} was searched in pieces of {note.piece_bytes >> 20} MB, so a match across two pieces is missed. "
        "Search for a shorter part of it."
    )


@word.register
def _pattern_in_pieces(note: notes.LargePatternInPieces) -> str:
    return (
        f"This pattern is so large that long {'files' if note.spans_lines else 'lines'} were searched in pieces, so a "
        f"match of over {note.longest_match} bytes may be missing. A shorter pattern, or one with lower repeat counts, "
        "reads them whole."
    )


@word.register
def _also_in_packages(note: notes.AlsoInPackages) -> str:
    counts = note.files_by_package
    named = ", ".join(f"{package} ({files})" for package, files in counts[:_MOST_PACKAGES])
    others = f" and {len(counts) - _MOST_PACKAGES} more" if counts[_MOST_PACKAGES:] else ""
    return (
        f"Also in {plural(sum(files for _, files in counts), 'file')} of installed packages: {named}{others}. "
        'Name one in `repo`, or all with repo="pkg:".'
    )


@word.register
def _glob_in_packages(note: notes.GlobAlsoInPackages) -> str:
    return f'It also matches {plural(note.files, "file")} of installed packages. Use repo="pkg:".'


@word.register
def _respelled(note: notes.Respelled) -> str:
    return f"{quoted(note.typed)} occurs nowhere, so {quoted(note.searched)} was searched in its place."


@word.register
def _lacking(note: notes.LackingWords) -> str:
    words = ", ".join(map(quoted, note.words[:_MOST_WORDS]))
    return f"None of these files holds {words}. They match only the other words."


@word.register
def _not_an_operator(note: notes.NotAnOperator) -> str:
    return f"{quoted(note.word)} was searched as it stands. The operators are AND, OR and NOT, in capitals."


@word.register
def _by_parts(note: notes.MatchesByParts) -> str:
    return f"{note.identifier[:80]} also matches files that hold its parts apart. For the exact text, put it in quotes."


@word.register
def _misreading(note: notes.Misreading) -> str:
    how = f"`{clipped(printable(note.query), 200)}`" if note.query else "The same query"
    if note.mode:
        how += f' with mode="{note.mode}"'
    if note.ignores_case:
        how += " with case_sensitive=false"
    if note.files:
        outcome = f"matches {'at least ' if note.is_count_partial else ''}{plural(note.files, 'file')}"
    else:
        outcome = "may be what you meant" if note.is_count_partial else "matches nothing either"
    return f"{_HABITS[note.habit]} {how} {outcome}."


@word.register
def _frames_not_indexed(note: notes.FramesNotIndexed) -> str:
    return f"Frames in {plural(len(note.paths), 'file')} outside what was searched are left out: {_some(note.paths)}."


@word.register
def _frames_left_out(note: notes.FramesLeftOut) -> str:
    return f"The outermost frames, in {plural(note.files, 'more file')}, are left out. Search for them alone."


@word.register
def _other_version(note: notes.OtherVersionInstalled) -> str:
    return (
        f"The path is in version {printable(note.named_version)}, and the one here is {note.package}, whose lines may "
        f'differ. read_file with repo="{note.package}" and path="{note.path}" reads that one.'
    )


@word.register
def _changed(note: notes.ChangedSinceTraceback) -> str:
    subject = f"`{printable(note.function)}`" if note.function else "its statement"
    outcome = "" if note.shown_line == note.traced_line else f" Line {note.shown_line} is shown in its place."
    return f"{note.path} has changed since the traceback: line {note.traced_line} no longer matches {subject}.{outcome}"


@word.register
def _one_block(note: notes.DefinitionsInOneBlock) -> str:
    return f"Definitions were looked for only in the {note.block_bytes >> 20} MB around `start_line`."


@word.register
def _long_definition(note: notes.LongDefinition) -> str:
    return f"{printable(note.name)} spans lines {note.first_line}-{note.last_line}, so only a part of it is shown."


@word.register
def _broken_notebook(note: notes.BrokenNotebook) -> str:
    return f"{note.path} is not a valid notebook, so it is read as plain text and not as cells."


@word.register
def _guessed_outline(note: notes.GuessedOutline) -> str:
    problem = "This file does not parse" if note.has_parser else "This language has no parser here"
    return f"{problem}, so these are word matches: lines that look like definitions."
