"""Go."""

from acdc_mcp.syntax.blanking import CHARACTER, DOUBLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

GO = Language(
    "go",
    ".go",
    "tree_sitter_go.language",
    aliases="golang",
    runs_on_import=True,
    has_no_lookup_by_name=True,
    implied_methods=r"(?:Go)?String|Error|Unwrap|Is|As|Format|Read(?:At|From)?|Write(?:Header|String|To)?|Close|Seek|Flush"
    r"|Len|Less|Swap|Push|Pop|Scan|Value|Set|Header|Open|ServeHTTP|RoundTrip|(?:Unm|M)arshal\w*",
    wrappers="type_declaration const_declaration var_declaration",
    tokens=Tokens(rf"{SLASHES}|{DOUBLE}|{CHARACTER}|`[^`]*+`?"),
    # A generic method, and `new` of a struct's or a function's literal
    unknown_forms=rb"\nfunc \([^()\n]*+\) \w++(\[[^\n]*?\])\("
    rb"|(n)ew\((?:struct ?\{[^{}]*+\}|func\([^()]*+\)[^(){}]*+)\{",
    prepare="go.preparing:as_the_grammar_likes",
    reader="go.reader:GoReader",
    rules="go.rules:GoRules",
    checks="go.checks:GoChecks",
    manifests="go.mod go.work",
    main_function=rb"^func main\(\)",
)
