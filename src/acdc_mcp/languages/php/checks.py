"""What PHP refuses when it loads or runs the code."""

import re

from acdc_mcp.facts.model import Expr, Use
from acdc_mcp.languages.shared.dynamic import DynamicChecks
from acdc_mcp.languages.shared.namespace_checks import NamespaceChecks
from acdc_mcp.semantics.checks import Checks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, Value


class PhpChecks(NamespaceChecks, DynamicChecks):
    universal_members = ("class", "cases", "from", "tryFrom", "name", "value")
    makes_members = re.compile(rb"function\s+__(?:call|get)|^trait\b")

    def lacks_name(self, file: File, expr: Expr) -> Certainty:
        """A variable that is not set is only null."""
        return Certainty.UNKNOWN if expr.name.startswith("$") else Certainty.REGRESSION

    def lacks_member(self, receiver: Value, file: File, expr: Expr) -> Certainty:
        if not isinstance(receiver, Object):
            return super().lacks_member(receiver, file, expr)
        if expr.use is not Use.CALL or b"$" in file.text[expr.at - 1 : expr.at + 1]:
            return Certainty.UNKNOWN if expr.use is Use.WRITE else Certainty.HINT
        certainty = Checks.lacks_member(self, receiver, file, expr) & Certainty.LIKELY
        return certainty and certainty & self.lacks_at_run_time(receiver, file, expr)
