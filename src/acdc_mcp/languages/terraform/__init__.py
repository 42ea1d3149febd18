"""Terraform, and other HCL."""

from acdc_mcp.syntax.blanking import BRACES, HASH, HEREDOC, LINE_BRACES, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

TERRAFORM = Language(
    "terraform",
    ".tf .tofu .hcl",
    "tree_sitter_hcl.language",
    configures=True,
    comment="#",
    tokens=Tokens(rf"""{HASH}|{SLASHES}|{HEREDOC}|"(?:[^"\\\n$]++|\\.|\${LINE_BRACES}|\$)*+"?""", rf"\$({BRACES})"),
)
