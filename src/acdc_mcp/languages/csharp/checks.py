"""What the C# compiler refuses."""

from acdc_mcp.facts.model import UNKNOWN, Expr, Op
from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol

_OF_OBJECT = "Deconstruct Equals Finalize GetHashCode GetType HasFlag HasValue MemberwiseClone ToString Value"


class CSharpChecks(NamespaceChecks):
    universal_members = _OF_OBJECT.split()

    def limit(self, file: File, at: int, expr: Expr | None) -> Certainty:
        """The reader takes in every branch of an `#if`, also among parameters and arguments."""
        return Certainty.HINT if b"#if" in file.text else Certainty.CERTAIN

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        """In `Guid.Empty`, the name of a property `Guid Guid` means its type."""
        type_ = symbol.file.facts.exprs[max(symbol.binding.type, UNKNOWN)]
        return (expr.op is Op.NAME and type_.name == expr.name) or super().can_see(file, expr, symbol)

    def is_whole(self, file: File) -> Certainty:
        return super().is_whole(file) & self.limit(file, 0, None)
