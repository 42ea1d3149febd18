"""Protobuf."""

from acdc_mcp.syntax.language import Language

PROTOBUF = Language(
    "protobuf",
    ".proto",
    kind="schema",
    outline="protobuf.outline:extents",
    generated_names="protobuf.outline:generated_names",
)
