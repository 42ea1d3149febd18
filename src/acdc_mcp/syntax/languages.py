"""The table of languages."""

import re
from dataclasses import dataclass, replace
from typing import Literal

PROSE = ("markdown", "rst")
DATA = ("yaml", "json", "toml")
SCHEMAS = ("protobuf", "graphql", "sql")
SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte")
OVERLOADING = ("cpp", "csharp", "java", "kotlin", "scala", "swift")
"""In these, functions of one name in one class are separate definitions."""
_FAMILIES = (SCRIPTS, ("c", "cpp"), ("java", "kotlin", "scala"))


@dataclass(frozen=True)
class Language:
    name: str
    extensions: str
    """Separated by spaces, like the other lists here. An entry with no leading dot is a whole file name."""
    grammar: str = ""
    """The wheel's function, as `module.function`. Prose and schemas are read without one."""
    queries: str = ""
    """The files in `queries/` to join, if more or other than the one named after the language."""
    comment: Literal["//", "#", "--"] = "//"
    """How a line comment starts. Languages with `//` have `/* */` as well."""
    wrappers: str = ""
    """Types of node that belong to the definition inside them, such as `export` or `template<>`."""
    decorators: str = ""
    """Types of node that belong to the definition after them."""
    decorator_start: bytes = b""
    """A regex for how such a node starts, if its type does not tell."""
    preprocessor: Literal["", "conditionals", "macros"] = ""
    """What to hide from the grammar: `#if` alone, or all that the C preprocessor would expand."""
    misread: bytes = b""
    """A regex for valid code that the grammar fails on, unless the first group is turned into spaces."""
    flat: bool = False
    """With "macros": no top-level declaration depends on another, so each can be parsed alone."""
    is_markup: bool = False
    """Whether the code stands in `<script>` elements."""
    types_are_hints: bool = False
    """Whether written types are only annotations, which nothing checks when the code is built or run."""
    spaces_matter: bool = False
    """Whether a space beside punctuation changes the meaning, as in `rm -r /a /b`."""


_SCRIPT_WRAPPERS = "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration"
_TYPESCRIPT = Language(
    "typescript",
    ".ts .mts .cts",
    "tree_sitter_typescript.language_typescript",
    queries="typescript ecmascript",
    wrappers=_SCRIPT_WRAPPERS,
    decorators="decorator",
)
_TSX = replace(_TYPESCRIPT, name="tsx", extensions=".tsx", grammar="tree_sitter_typescript.language_tsx")
# `?Maybe`, the bars of `{| exact |}`, a spread or `...` in a type, `+readOnly:`, `opaque` and `%checks`.
_FLOW_ONLY = (
    rb"((?:(?<=[:,|=] )|(?<=<))\?(?=[\w({\[])|(?<=\{)\||\|(?=\})|\.\.\.(?=\s*+[,}])|(?<= )[-+](?=\w++\??:)"
    rb"|\bopaque(?= type )|(?<=import )typeof|%checks)"
)

LANGUAGES = (
    Language(
        "python",
        ".py .pyi .pyw",
        "tree_sitter_python.language",
        comment="#",
        wrappers="decorated_definition",
        types_are_hints=True,
    ),
    Language("go", ".go", "tree_sitter_go.language", wrappers="type_declaration const_declaration var_declaration"),
    Language(
        "javascript",
        ".js .jsx .mjs .cjs",
        "tree_sitter_javascript.language",
        queries="javascript ecmascript",
        wrappers=_SCRIPT_WRAPPERS,
    ),
    _TYPESCRIPT,
    _TSX,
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
    Language(
        "bash",
        ".sh .bash .bats",
        "tree_sitter_bash.language",
        comment="#",
        wrappers="declaration_command",
        spaces_matter=True,
    ),
    Language("scala", ".scala .sc .sbt", "tree_sitter_scala.language"),
    Language(
        "elixir",
        ".ex .exs",
        "tree_sitter_elixir.language",
        comment="#",
        decorators="unary_operator",
        decorator_start=rb"@(?:doc|typedoc|spec|impl|deprecated)\b",
    ),
    Language("lua", ".lua", "tree_sitter_lua.language", comment="--", wrappers="variable_declaration"),
    Language("terraform", ".tf .tofu .hcl", "tree_sitter_hcl.language", comment="#"),
    replace(_TYPESCRIPT, name="vue", extensions=".vue", is_markup=True),
    replace(_TYPESCRIPT, name="svelte", extensions=".svelte", is_markup=True),
    Language("yaml", ".yaml .yml", "tree_sitter_yaml.language", comment="#", spaces_matter=True),
    Language("json", ".json .jsonc", "tree_sitter_json.language"),
    Language("toml", ".toml", "tree_sitter_toml.language", comment="#"),
    Language("protobuf", ".proto"),
    Language("graphql", ".graphql .graphqls .gql", comment="#"),
    Language("sql", ".sql", comment="--"),
    Language("markdown", ".md .markdown .mdx", spaces_matter=True),
    Language("rst", ".rst", spaces_matter=True),
)
FLOW = replace(_TSX, name="flow", misread=_FLOW_ONLY)
"""For JavaScript that does not parse. Most often it has Flow's types, which are nearly TypeScript's."""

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


def language_named(name: str) -> Language:
    return _BY_NAME[name]


def family_of(language: str) -> tuple[str, ...]:
    """The languages that share their names with this one."""
    return next((family for family in _FAMILIES if language in family), (language,))


def language_for(path: str, text: bytes) -> Language | None:
    if path.endswith(".h") and _CPP_ONLY.search(b"\n" + text):
        return _BY_NAME["cpp"]
    return _by_path(path)


def _by_path(path: str) -> Language | None:
    file_name = path.rpartition("/")[2]
    _, dot, extension = file_name.rpartition(".")
    return _BY_EXTENSION.get(dot + extension.lower() if dot else file_name)
