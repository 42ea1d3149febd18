"""Kotlin."""

from acdc_mcp.syntax.blanking import BRACES, CHARACTER, LINE_BRACES, RAW_TRIPLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

KOTLIN = Language(
    "kotlin",
    ".kt .kts",
    "tree_sitter_kotlin.language",
    family="jvm",
    has_overloads=True,
    prepare="kotlin.preparing:as_the_grammar_likes",
    tokens=Tokens(
        rf"""{SLASHES}|{RAW_TRIPLE}|"(?:[^"\\\n$]++|\\.|\${LINE_BRACES}|\$)*+"?|{CHARACTER}""", rf"\$({BRACES})"
    ),
    reader="kotlin.reader:KotlinReader",
    rules="kotlin.rules:KotlinRules",
    checks="kotlin.checks:KotlinChecks",
    main_function=rb"^fun main\(",
)
