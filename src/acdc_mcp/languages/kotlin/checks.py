"""What the Kotlin compiler refuses."""

from acdc_mcp.languages.java.checks import OBJECT_MEMBERS
from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks


class KotlinChecks(NamespaceChecks):
    universal_members = frozenset(
        [
            "also",
            "apply",
            "copy",
            "entries",
            "javaClass",
            "let",
            "name",
            "ordinal",
            "run",
            "takeIf",
            "takeUnless",
            "to",
            "use",
            "valueOf",
            "values",
        ]
    ).union(OBJECT_MEMBERS)
