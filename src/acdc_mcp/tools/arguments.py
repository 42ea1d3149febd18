"""What each tool takes, and how it is described. This module is light, so that listing the tools is quick."""

from acdc_mcp.tools.tool import Tool, choice_field, number_field, switch_field, text_field

ANY_REPO = "Names that hold this text. a,b either; !a not; =a exactly; a@v1.2 that version."
ONE_REPO = "A name or a unique part; name@ref for a version."
PROJECT = "A name or a unique part."
EXTENSION = "Such as py or ts,tsx."
PATHS = "Folders, files or globs; ! excludes: src/,!*_test.go"


class SearchCode(Tool):
    tool = "search_code"
    has_filters = True
    description = (
        "Searches across multiple git repositories for code patterns, documentation, and logic. Supports filtering by "
        "repository or file extension. Unlike grep, it also reads installed packages. Mode ranked takes keywords, a "
        'question, a log line or a bug report, best files first; "quoted text" must occur. literal and regex (RE2; '
        "\\n spans lines) find every match. boolean: retry AND (kafka OR sqs) NOT test*. For a known name use "
        "find_symbol."
    )
    query: str = text_field("What to look for.", is_required=True, longest=32_768)
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    mode: str = choice_field("How to read query.", "ranked", "literal", "regex", "boolean")
    case_sensitive: bool = switch_field("For literal and regex.")
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    context_lines: int = number_field(1, "Around each match.", 0, 20)
    output: str = choice_field("files: only paths, 100 a page. repos: the best of each.", "lines", "files", "repos")
    large_files: bool = switch_field("literal and regex also read oversized files.")


class FindSymbol(Tool):
    tool = "find_symbol"
    has_filters = True
    description = (
        "Resolves a name through scopes, imports and types, which grep cannot: its definition, also in packages, and "
        "its uses. Each is certain (act on it) or possible (read it first). Certain only in Python, TS/JS, Go, Java, "
        "Rust, C#, Kotlin, PHP and Ruby."
    )
    name: str = text_field(
        "Session.send, Foo::bar, getPet(Integer). A route: POST /api/carts/7/pay. /api/* lists routes. Several: a,b,c.",
        is_required=True,
    )
    at: str = text_field("src/cart.py:42: the name as that line means it.")
    repo: str = text_field(ANY_REPO)
    extension: str = text_field(EXTENSION)
    path: str = text_field(PATHS)
    depth: int = number_field(1, "With callees: steps to follow, into implementations and SQL.", 1, 6)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    show: str = choice_field(
        "mentions: all else that grep finds.",
        *("all", "definitions", "callers", "references", "callees", "implementations", "mentions"),
    )
    passing: str = text_field("Only the calls that give: timeout, !timeout, verify=False.")


class FindImpact(Tool):
    tool = "find_impact"
    needs_packages = True
    description = (
        "Is my change finished? Call it after editing: what the uncommitted work breaks, what it left behind in "
        "templates, strings and other repositories, and which tests to run. Needs no build."
    )
    repo: str = text_field(PROJECT)
    symbol: str = text_field("Before an edit: a definition that is to change.")
    base: str = text_field("With head, as in compare_versions.")
    head: str = text_field("")
    upgrade: str = text_field("werkzeug@3.0.0: what that version breaks.")
    depth: int = number_field(2, "Steps from caller to caller.", 1, 6)
    limit: int = number_field(10, "Files to show.", 1, 100)
    offset: int = number_field(0, "Files to skip.")
    show: str = choice_field("breaks is the quick check.", "all", "breaks", "tests", "dependants")
    staged: bool = False
    """Only the command has this, as a flag. An agent's work is on disk."""


class ReadFile(Tool):
    tool = "read_file"
    description = (
        "Reads numbered lines of a file, also of an installed package or another version. With `symbol`, just that "
        "definition, with no need to find the file first."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("As a hit or a traceback shows it. a.py:42 reads the definition around that line.")
    start_line: int = number_field(1, "First line.")
    end_line: int = number_field(0, "Last line. Default: as far as fits.")
    symbol: str = text_field("A definition, such as Session.send, or a heading.")


class ListFiles(Tool):
    tool = "list_files"
    description = (
        "Lists a folder, or the files that match a glob in all repositories. For one file, gives its outline, "
        "for far less than reading it."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("A folder, a glob such as *.proto, or a file. Default: the top.")
    overview: bool = switch_field("A first look: layout, entry points, test commands, most used code.")
    offset: int = number_field(0, "Entries to skip.")


class ListRepos(Tool):
    tool = "list_repos"
    description = "Lists what can be searched, with each state, commit, error and cure."
    repo: str = text_field(ANY_REPO)
    depends_on: str = text_field("Only those that require this package, with its version and importers.")
    offset: int = number_field(0, "Rows to skip.")
    refresh: bool = switch_field("Check the remotes for new commits now.")
    versions: bool = switch_field("List one repository's tags and branches.")


class CompareVersions(Tool):
    tool = "compare_versions"
    has_filters = True
    description = (
        "Lists the definitions that changed, and how, between two tags, branches, commits or package versions, or in "
        "a workspace since HEAD. For one file or a `symbol`, the diff."
    )
    repo: str = text_field(PROJECT)
    base: str = text_field("The older version; a branch from where head left it. Default: head's parent, or HEAD.")
    head: str = text_field("The newer version. Default: what is indexed, or on disk.")
    path: str = text_field("A folder, glob or file.")
    symbol: str = text_field("Only this definition.")
    output: str = choice_field("diff: of all files.", "definitions", "diff")
    offset: int = number_field(0, "Files, or lines of a diff, to skip.")


class SearchHistory(Tool):
    tool = "search_history"
    has_filters = True
    description = (
        "Finds commits, newest first, each with the first tag that holds it. To see one, pass its hash to "
        "compare_versions as `head`."
    )
    repo: str = text_field(f"{PROJECT} name@ref starts there.")
    query: str = text_field("Words in the message.")
    text: str = text_field("Exact text added or removed, as git log -S.")
    path: str = text_field("A folder, glob or file. Speeds up `text`.")
    symbol: str = text_field("A definition that changed or is gone.")
    lines: str = text_field("40 or 40-52, in the file `path`: blame, and why they are there.")
    author: str = text_field("Part of a name or address.")
    since: str = text_field("2024-03-01, or 2w.")
    limit: int = number_field(10, "Commits to show.", 1, 100)
    offset: int = number_field(0, "Commits to skip.")


TOOLS = {each.tool: each for each in Tool.__subclasses__()}
"""In the order in which they are listed."""
