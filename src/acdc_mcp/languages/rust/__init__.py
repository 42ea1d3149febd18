"""Rust."""

from acdc_mcp.syntax.blanking import CHARACTER, LONG_DOUBLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

RUST = Language(
    "rust",
    ".rs",
    "tree_sitter_rust.language",
    decorators="attribute_item",
    definitions_have_a_lead=True,
    tokens=Tokens(
        rf"""{SLASHES}|#(?<=r#)(?P<more>#{{0,8}})".*?(?:"#(?P=more)|\Z)|"(?<=\br")[^"]*+"?|{LONG_DOUBLE}|{CHARACTER}"""
    ),
    reader="rust.reader:RustReader",
    rules="rust.rules:RustRules",
    checks="rust.checks:RustChecks",
    manifests="Cargo.toml",
    main_function=rb"^(?:async )?fn main\(\)",
)
