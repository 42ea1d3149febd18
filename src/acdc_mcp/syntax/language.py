"""All that the rest of the program knows of a language. Each folder of `languages/` fills this in for its own."""

import pkgutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from acdc_mcp.syntax.blanking import COMMON_TOKENS, Tokens

FOLDER = Path(__file__).parents[1] / "languages"


@dataclass(frozen=True, eq=False)
class Language:
    """A hook is written as `folder.module:name`, so that it is imported only when `load` is asked for it."""

    name: str
    extensions: str
    """Spaces separate them, as in the other lists here. An entry with no leading dot is a whole file name."""
    grammar: str = ""
    """The wheel's function, as `module.function`. Prose and schemas are read without one."""
    kind: Literal["code", "schema", "data", "prose", ""] = "code"
    """It is empty for a file in no language that we know."""
    aliases: str = ""
    """What else people call it in a `lang:` filter."""
    family: str = ""
    """Languages of one family can use each other's names."""
    configures: bool = False
    """Whether it mostly starts or sets up programs in other languages, and so names their definitions."""
    recognised_by: tuple[str, bytes] | None = None
    """Another language's extension, and a regex that finds the texts with it that are in this language."""

    # Reading the text without a parser

    comment: Literal["//", "#", "--"] = "//"
    """How a line comment starts. Languages with `//` have `/* */` as well."""
    tokens: Tokens = COMMON_TOKENS
    calls_take_blocks: bool = False
    """Whether `name { … }` is a call."""
    calls_need_no_brackets: bool = False
    """Whether a bare word is a call, as a command is in a shell."""
    definitions_have_a_lead: bool = False
    """Whether a keyword or a type comes before every function's name, so that an indented `name(` is a call."""
    main_function: bytes = b""
    """A regex for the line that declares where a program starts."""
    is_plain_use: str = ""
    """A hook, `(before, after) -> bool`. It knows more places where the line around a name shows a mere use."""

    # Parsing

    misread: bytes = b""
    """A regex for valid code that the grammar fails on, unless the group that matches is turned into spaces."""
    unknown_forms: bytes = b""
    """The same, where that would change the meaning. Such code stays unread, but is not taken for a syntax error."""
    prepare: str = ""
    """A hook, `(text) -> text`, for other rewriting that the grammar needs. It must keep every offset."""
    is_markup: bool = False
    """Whether the code stands in `<script>` elements."""
    dialect: "Language | None" = None
    """The language to try when a text does not parse as this one."""

    # The outline

    queries: str = ""
    """The query files to join, by their paths in `languages/`. The default is the folder's own `outline.scm`."""
    wrappers: str = ""
    """Types of node that belong to the definition inside them, such as `export` or `template<>`."""
    decorators: str = ""
    """Types of node that belong to the definition after them."""
    decorator_start: bytes = b""
    """A regex for how such a node starts, if its type does not tell."""
    outline: str = ""
    """A hook that finds the definitions where a query alone cannot. `syntax/outlining.py` says what it is given."""

    # Facts and their meaning

    reader: str = ""
    """A hook that names its subclass of `Reader`. Without one, no use in this language is certain."""
    rules: str = ""
    """A hook that names its subclass of `LanguageRules`. A language with a reader must have one."""
    checks: str = ""
    """A hook that names its subclass of `Checks`. A language with a reader must have one."""
    manifests: str = ""
    """The names of the files that say what an import means."""
    has_overloads: bool = False
    """Whether functions of one name in one class are separate definitions."""
    runs_on_import: bool = False
    """Whether to import a file runs its top-level code, whichever of its names are used."""
    package_file: str = ""
    """The name of the file that runs before any other in its folder is imported."""
    types_are_erased: bool = False
    """Whether the code that runs holds nothing of its written types."""
    implied_methods: str = ""
    """A regex for the methods that the language or its library may call on any value that has them."""
    wrapping_decorators: str = "[Oo]verride"
    """A regex for the decorators that make nothing call a method, and at most act around its calls."""
    has_no_lookup_by_name: bool = False
    """Whether no string can lead a running program to a top-level definition."""
    types_are_hints: bool = False
    """Whether written types are only annotations, which nothing checks when the code is built or run."""
    spaces_matter: bool = False
    """Whether a space beside punctuation changes the meaning, as in `rm -r /a /b`."""
    lambdas_implement_interfaces: bool = False
    has_file_statics: bool = False
    """Whether `static` hides a function from other files, and only `.` or `->` reaches a field, as in C."""
    is_named_in_strings: bool = False
    """Whether other code uses its definitions by quoting their names, as it does a table or a setting."""
    generated_names: str = ""
    """A hook, `(definition) -> names`, for what a compiler calls a definition in the code that it writes."""

    @property
    def is_code(self) -> bool:
        """Whether it defines names that programs use, as schemas do too."""
        return self.kind in ("code", "schema")

    @property
    def has_facts(self) -> bool:
        return bool(self.reader)


@cache
def load(hook: str) -> Any:
    return pkgutil.resolve_name(f"acdc_mcp.languages.{hook}")
