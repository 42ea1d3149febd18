"""GraphQL."""

from acdc_mcp.syntax.blanking import DOUBLE, HASH, TRIPLE, Tokens
from acdc_mcp.syntax.language import Language

GRAPHQL = Language(
    "graphql",
    ".graphql .graphqls .gql",
    kind="schema",
    comment="#",
    outline="graphql.outline:extents",
    is_named_in_strings=True,
    tokens=Tokens(rf"{HASH}|{TRIPLE}|{DOUBLE}"),
)
