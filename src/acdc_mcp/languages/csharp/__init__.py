"""C#."""

from acdc_mcp.syntax.blanking import BRACES, CHARACTER, DOUBLE, RAW_TRIPLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

CSHARP = Language(
    "csharp",
    ".cs .csx",
    "tree_sitter_c_sharp.language",
    aliases="c#",
    outline="c.outline:extents_without_directives",
    has_overloads=True,
    tokens=Tokens(
        rf"""{SLASHES}|{RAW_TRIPLE}|"(?<=@")(?:[^"]++|"")*+"?|{DOUBLE}|{CHARACTER}""", rf"({BRACES})", (b"$", b"$@")
    ),
    reader="csharp.reader:CSharpReader",
    rules="csharp.rules:CSharpRules",
    checks="csharp.checks:CSharpChecks",
    main_function=rb"static (?:async )?\w+ Main\(",
)
