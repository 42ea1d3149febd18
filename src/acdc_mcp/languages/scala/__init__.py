"""Scala."""

from acdc_mcp.languages.kotlin import KOTLIN
from acdc_mcp.syntax.language import Language

SCALA = Language(
    "scala",
    ".scala .sc .sbt",
    "tree_sitter_scala.language",
    family="jvm",
    tokens=KOTLIN.tokens._replace(prefixes=(b"s", b"f", b"raw")),
    calls_take_blocks=True,
    has_overloads=True,
)
