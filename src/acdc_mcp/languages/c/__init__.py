"""C."""

from acdc_mcp.syntax.blanking import CHARACTER, DOUBLE, SLASHES, Tokens
from acdc_mcp.syntax.language import Language

C = Language(
    "c",
    ".c .h",
    "tree_sitter_c.language",
    family="c",
    outline="c.outline:extents_of_each_declaration",
    is_plain_use="c.outline:is_plain_use",
    definitions_have_a_lead=True,
    has_file_statics=True,
    tokens=Tokens(rf"""{SLASHES}|"(?<=R")(?P<tag>\w{{0,16}})\(.*?(?:\)(?P=tag)"|\Z)|{DOUBLE}|{CHARACTER}"""),
    main_function=rb"^int main\(",
)
