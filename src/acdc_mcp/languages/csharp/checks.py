"""What the C# compiler refuses."""

from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks


class CSharpChecks(NamespaceChecks):
    universal_members = frozenset(
        [
            "Deconstruct",
            "Equals",
            "Finalize",
            "GetHashCode",
            "GetType",
            "HasFlag",
            "HasValue",
            "MemberwiseClone",
            "PrintMembers",
            "ToString",
            "Value",
        ]
    )
