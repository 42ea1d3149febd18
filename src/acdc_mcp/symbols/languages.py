"""The table of languages."""

import re
from dataclasses import dataclass
from typing import Literal

MARKDOWN = "markdown"


@dataclass(frozen=True)
class Language:
    name: str
    extensions: str
    """Separated by spaces, like the other lists here. An entry with no leading dot is a whole file name."""
    grammar: str
    """The wheel's function, as `module.function`."""
    queries: str = ""
    """The files in `queries/` to join, if more or other than the one named after the language."""
    comment: Literal["//", "#"] = "//"
    """How a line comment starts. Languages with `//` have `/* */` as well."""
    wrappers: str = ""
    """Types of node that belong to the definition inside them, such as `export` or `template<>`."""
    decorators: str = ""
    """Types of node that belong to the definition after them."""
    preprocessor: Literal["", "conditionals", "macros"] = ""
    """What to hide from the grammar: `#if` alone, or all that the C preprocessor would expand."""
    misread: bytes = b""
    """A regex for valid code that the grammar fails on, unless the first group is turned into spaces."""
    flat: bool = False
    """With "macros": no top-level declaration depends on another, so each can be parsed alone."""


_SCRIPT_WRAPPERS = "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration"

LANGUAGES = (
    Language("python", ".py .pyi .pyw", "tree_sitter_python.language", comment="#", wrappers="decorated_definition"),
    Language("go", ".go", "tree_sitter_go.language", wrappers="type_declaration const_declaration var_declaration"),
    Language(
        "javascript",
        ".js .jsx .mjs .cjs",
        "tree_sitter_javascript.language",
        queries="javascript ecmascript",
        wrappers=_SCRIPT_WRAPPERS,
    ),
    Language(
        "typescript",
        ".ts .mts .cts",
        "tree_sitter_typescript.language_typescript",
        queries="typescript ecmascript",
        wrappers=_SCRIPT_WRAPPERS,
        decorators="decorator",
    ),
    Language(
        "tsx",
        ".tsx",
        "tree_sitter_typescript.language_tsx",
        queries="typescript ecmascript",
        wrappers=_SCRIPT_WRAPPERS,
        decorators="decorator",
    ),
    Language("java", ".java", "tree_sitter_java.language"),
    Language("rust", ".rs", "tree_sitter_rust.language", decorators="attribute_item"),
    Language("c", ".c .h", "tree_sitter_c.language", preprocessor="macros", flat=True),
    Language(
        "cpp",
        ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tpp",
        "tree_sitter_cpp.language",
        queries="cpp c",
        wrappers="template_declaration friend_declaration",
        preprocessor="macros",
    ),
    Language("csharp", ".cs .csx", "tree_sitter_c_sharp.language", preprocessor="conditionals"),
    Language("ruby", ".rb .rake .gemspec .ru Rakefile Gemfile", "tree_sitter_ruby.language", comment="#"),
    Language("php", ".php .phtml", "tree_sitter_php.language_php"),
    Language(
        "kotlin",
        ".kt .kts",
        "tree_sitter_kotlin.language",
        # A line break between a class's name and its primary constructor.
        misread=rb"class \w++(?:<[^\n{]{0,200}>)?(\n)[ \t]*+(?:@?\w++\s++){0,6}constructor\b",
    ),
    Language("swift", ".swift", "tree_sitter_swift.language"),
    Language("bash", ".sh .bash .bats", "tree_sitter_bash.language", comment="#", wrappers="declaration_command"),
    Language(MARKDOWN, ".md .markdown .mdx", grammar=""),
)

_BY_NAME = {language.name: language for language in LANGUAGES}
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}

# Line starts that C does not have. Prose in a comment seldom matches, and the C++ grammar reads most C if it does.
_CPP_ONLY = re.compile(
    rb"\n[ \t]*+(?:template\s*+<|namespace(?:\s++[\w:]++)?\s*+\{|(?:public|private|protected):"
    rb"|(?:enum )?class(?: \w++){1,3}\s*+[:{;]|using (?:namespace \w|\w++ ?=|\w++::)|#include <[a-z_]++>"
    rb"|virtual \w++ \w++\(|(?:\w++ ){0,3}\w++::\w)"
)


def language_of(path: str) -> str | None:
    """The language's name, or None if it is not supported. A `.h` file counts as C until its text is seen."""
    language = _by_path(path)
    return language.name if language else None


def language_for(path: str, text: bytes) -> Language | None:
    if path.endswith(".h") and _CPP_ONLY.search(b"\n" + text):
        return _BY_NAME["cpp"]
    return _by_path(path)


def _by_path(path: str) -> Language | None:
    file_name = path.rpartition("/")[2]
    _, dot, extension = file_name.rpartition(".")
    return _BY_EXTENSION.get(dot + extension.lower() if dot else file_name)
