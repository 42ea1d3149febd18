"""TypeScript, with or without JSX. Its rules and `ecmascript.scm` serve JavaScript too."""

from dataclasses import replace

from acdc_mcp.syntax.blanking import BLOCK, BRACES, DOUBLE, REGEX, SINGLE, Tokens
from acdc_mcp.syntax.language import Language

TYPESCRIPT = Language(
    "typescript",
    ".ts .mts .cts",
    "tree_sitter_typescript.language_typescript",
    aliases="ts",
    runs_on_import=True,
    types_are_erased=True,
    implied_methods="toString|toJSON|valueOf|then|next|return|throw|handleEvent|render|get|set|has|start|pull|cancel|transform|flush",
    family="ecmascript",
    tokens=Tokens(
        rf"""//(?<!\w://)[^\n]*+|{BLOCK}|{REGEX}|{DOUBLE}|'(?<!\w'){SINGLE[1:]}|<!--.*?(?:-->|\Z)"""
        rf"|`(?:[^`\\$]++|\\.|\${BRACES}|\$)*+`?",
        rf"\$({BRACES})",
    ),
    # ``sql<Row[]>`…` ``, `import defer`, `export … with {}`, `for (using a of b)`, and some orders of modifiers
    unknown_forms=rb"(?<=\w)(<(?:=>|[^`<>]|<(?:=>|[^`<>]|<[^`<>]{0,500}+>){0,500}+>){1,2000}+>)`"
    rb"""|import(\.defer|\.source| defer| source(?= \w+ from))\b|(?<=["']) (with ?\{[^{}]*+\})"""
    rb"|for \(((?:await )?using) |\b(accessor|override) (?=[#\w])|keyof (readonly) ",
    prepare="typescript.preparing:as_the_grammar_likes",
    queries="typescript/outline.scm typescript/ecmascript.scm",
    wrappers="export_statement lexical_declaration variable_declaration expression_statement ambient_declaration",
    decorators="decorator",
    reader="typescript.reader:TypeScriptReader",
    rules="typescript.rules:TypeScriptRules",
    checks="typescript.checks:TypeScriptChecks",
    manifests="tsconfig.json jsconfig.json package.json",
)
_TSX = replace(TYPESCRIPT, name="tsx", extensions=".tsx", aliases="", grammar="tree_sitter_typescript.language_tsx")
LOOSE_TSX = replace(_TSX, prepare="typescript.preparing:without_ampersands_in_jsx")
TSX = replace(_TSX, dialect=LOOSE_TSX)
