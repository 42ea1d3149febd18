"""Python."""

from acdc_mcp.syntax.blanking import BRACES, DOUBLE, HASH, SINGLE, TRIPLE, Tokens
from acdc_mcp.syntax.language import Language

PYTHON = Language(
    "python",
    ".py .pyi .pyw",
    "tree_sitter_python.language",
    comment="#",
    runs_on_import=True,
    package_file="__init__.py",
    implied_methods=r"__\w+__|read\w*|write\w*|flush|close|seek|tell|fileno|isatty|keys|items|send|throw",
    # The grammar's time grows with the square of the comment lines in a row, so a long run is joined into one.
    misread=rb"(?m)^[ \t]*+#[^\n]*+(\n++)(?=(?:[ \t]*+#[^\n]*+\n++){30})",
    # `def f[T = int]`, `lazy import a` and `[*a for a in b]`
    unknown_forms=rb"(?:def|class|type) \w++(\[[^()]{1,500}?\])(?=[(:]| =)"
    rb"|(lazy (?:import|from) [^\n(]*+(?:\([^()]*+\))?)|[\[({]\s*+(\*\*?)(?=[^,\n]* for )",
    wrappers="decorated_definition",
    definitions_have_a_lead=True,
    types_are_hints=True,
    tokens=Tokens(
        rf"""{HASH}|{TRIPLE}|{TRIPLE.replace('"', "'")}|{DOUBLE}|{SINGLE}""",
        rf"\{{\{{|({BRACES})",
        (b"f", b"F", b"fr", b"rf"),
    ),
    reader="python.reader:PythonReader",
    rules="python.rules:PythonRules",
    checks="python.checks:PythonChecks",
)
