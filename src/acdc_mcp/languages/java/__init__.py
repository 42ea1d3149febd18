"""Java."""

from acdc_mcp.syntax.blanking import CHARACTER, DOUBLE, SLASHES, TRIPLE, Tokens
from acdc_mcp.syntax.language import Language

JAVA = Language(
    "java",
    ".java",
    "tree_sitter_java.language",
    family="jvm",
    implied_methods=r"toString|equals|hashCode|compareTo|iterator|close|run|call|(?:get|set|is)[A-Z]\w*",
    wrapping_decorators=r"Override|Transactional|Cache(?:able|Evict|Put)|(?:Pre|Post)Authorize|Secured|RolesAllowed"
    r"|Async|Timed|Retryable|Deprecated|SuppressWarnings|SafeVarargs|Nullable|No[nt]Null",
    has_overloads=True,
    lambdas_implement_interfaces=True,
    misread=rb"(@\w++) ?\.\.\.",  # as in `String @Nullable ... names`
    tokens=Tokens(rf"{SLASHES}|{TRIPLE}|{DOUBLE}|{CHARACTER}"),
    reader="java.reader:JavaReader",
    rules="java.rules:JavaRules",
    checks="java.checks:JavaChecks",
    main_function=rb"static void main\(",
)
