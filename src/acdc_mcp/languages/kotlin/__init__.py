"""Kotlin."""

from acdc_mcp.syntax.blanking import BRACES, CHARACTER, LINE_BRACES, RAW_TRIPLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

KOTLIN = Language(
    "kotlin",
    ".kt .kts",
    "tree_sitter_kotlin.language",
    family="jvm",
    has_overloads=True,
    # A line break between a class's name and its primary constructor.
    misread=rb"class \w++(?:<[^\n{]{0,200}>)?(\n)[ \t]*+(?:@?\w++\s++){0,6}constructor\b",
    tokens=Tokens(
        rf"""{SLASHES}|{RAW_TRIPLE}|"(?:[^"\\\n$]++|\\.|\${LINE_BRACES}|\$)*+"?|{CHARACTER}""", rf"\$({BRACES})"
    ),
    reader="kotlin.reader:KotlinReader",
    rules="kotlin.rules:KotlinRules",
    checks="kotlin.checks:KotlinChecks",
    main_function=rb"^fun main\(",
)
