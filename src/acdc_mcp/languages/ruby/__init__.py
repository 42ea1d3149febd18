"""Ruby."""

from acdc_mcp.syntax.blanking import BRACES, HASH, HASH_STRING, HEREDOC, REGEX, SINGLE, Tokens
from acdc_mcp.syntax.language import Language

RUBY = Language(
    "ruby",
    ".rb .rake .gemspec .ru Rakefile Gemfile",
    "tree_sitter_ruby.language",
    comment="#",
    tokens=Tokens(
        rf"{HASH}|\n=begin.*?(?:\n=end|\Z)|{HEREDOC}|{REGEX}|{HASH_STRING}|{SINGLE}|\$['\"]", rf"#({BRACES})"
    ),
    reader="ruby.reader:RubyReader",
    rules="ruby.rules:RubyRules",
    checks="ruby.checks:RubyChecks",
)
