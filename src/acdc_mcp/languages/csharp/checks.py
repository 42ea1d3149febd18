"""What the C# compiler refuses."""

from acdc_mcp.facts.model import Expr
from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File

_OF_OBJECT = "Deconstruct Equals Finalize GetHashCode GetType HasFlag HasValue MemberwiseClone ToString Value"


class CSharpChecks(NamespaceChecks):
    universal_members = _OF_OBJECT.split()

    def limit(self, file: File, at: int, expr: Expr | None) -> Certainty:
        """The reader takes in every branch of an `#if`, also among parameters and arguments."""
        return Certainty.HINT if b"#if" in file.text else Certainty.CERTAIN

    def is_whole(self, file: File) -> Certainty:
        return super().is_whole(file) & self.limit(file, 0, None)
