"""What Ruby raises. Any file or gem may add to a class or define a constant, so no absence is proof."""

from acdc_mcp.facts.model import Expr
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Symbol, Value


class RubyChecks(DynamicChecks):
    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        return Certainty.HINT if isinstance(receiver, Foreign) else super().lacks_member(receiver, file, expr)

    def can_see(self, file: File, expr: Expr, symbol: Symbol) -> bool:
        """A private method can be called wherever it needs no receiver."""
        return not file.text.endswith(b".", 0, expr.at) or symbol.file is file

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        return super().runs(function, file, call) & Certainty.REGRESSION
