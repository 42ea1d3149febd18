"""C++."""

from acdc_mcp.languages.c import C
from acdc_mcp.syntax.language import Language

# Line starts that C does not have. Prose in a comment seldom matches, and the C++ grammar reads most C if it does.
_CPP_ONLY = (
    rb"\n[ \t]*+(?:template\s*+<|namespace(?:\s++[\w:]++)?\s*+\{|(?:public|private|protected):"
    rb"|(?:enum )?class(?: \w++){1,3}\s*+[:{;]|using (?:namespace \w|\w++ ?=|\w++::)|#include <[a-z_]++>"
    rb"|virtual \w++ \w++\(|(?:\w++ ){0,3}\w++::\w)"
)

CPP = Language(
    "cpp",
    ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tpp",
    "tree_sitter_cpp.language",
    aliases="c++",
    family="c",
    recognised_by=(".h", _CPP_ONLY),
    tokens=C.tokens,
    is_plain_use=C.is_plain_use,
    queries="cpp/outline.scm c/outline.scm",
    wrappers="template_declaration friend_declaration",
    outline="c.outline:extents_of_whole",
    has_overloads=True,
)
