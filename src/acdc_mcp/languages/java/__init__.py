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
    # `case Shape.Circle(var r)`, a statement before `super()`, `import module`, `case A _, B _` and `case final A a`
    unknown_forms=rb"(?<![\w.])((?:\w++\.)++)(?=[A-Z]\w*+\()|(?<=\s)(?:(s)uper|(t)his)\(|import (module) "
    rb"|(?<= _)(, [\w.]++ _)\b|(?:case |[(,] ?)(final) ",
    tokens=Tokens(rf"{SLASHES}|{TRIPLE}|{DOUBLE}|{CHARACTER}"),
    reader="java.reader:JavaReader",
    rules="java.rules:JavaRules",
    checks="java.checks:JavaChecks",
    main_function=rb"static void main\(",
)
